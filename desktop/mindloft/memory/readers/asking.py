"""Having the reader worker read a file, with the picture reader fetched if the file turns out to need it."""

from mindloft.core.errors import NeedsOcrError
from mindloft.core.events import Emit
from mindloft.core.workers.parent import Worker
from mindloft.foundation.extras import OCR
from mindloft.memory.readers import jobs


async def ask_reader(reader: Worker, job: jobs.Read, emit: Emit, silence_s: float) -> jobs.Parsed:
    try:
        return await reader.call(job, jobs.Parsed, emit, silence_s=silence_s)
    except NeedsOcrError:
        await reader.close()
    await OCR.provide(emit)
    return await reader.call(job, jobs.Parsed, emit, silence_s=silence_s)
