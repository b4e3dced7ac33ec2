"""The process in which native code works on the user's files. One that crashes takes only this with it."""

import io
from pathlib import Path

from mindloft.core.errors import InputError
from mindloft.core.workers.child import Channel, memory_limited, serve
from mindloft.desk.native import JoinPdfs, Recalculate

_MOST_MEMORY_BYTES = 2_000_000_000


def _recalculate(workbook: bytes) -> bytes:
    import formualizer

    try:
        outcome = formualizer.recalculate_xlsx_bytes(workbook)
    except OSError:  # Its way of refusing a workbook that has something it does not know.
        return b""
    return b"" if outcome["summary"].get("unknown_functions") else bytes(outcome["bytes"])


def _join(files: list[str], channel: Channel) -> bytes:
    import pypdfium2

    joined, output = pypdfium2.PdfDocument.new(), io.BytesIO()
    for file in files:
        try:
            joined.import_pages(pypdfium2.PdfDocument(file))
        except pypdfium2.PdfiumError:
            raise InputError(f"{Path(file).name} is damaged, or is locked with a password.") from None
        channel.pulse()
    joined.save(output)
    return output.getvalue()


def _handle(job: Recalculate | JoinPdfs, channel: Channel) -> bytes:
    with memory_limited(channel, _MOST_MEMORY_BYTES):
        return _recalculate(job.workbook) if isinstance(job, Recalculate) else _join(job.files, channel)


if __name__ == "__main__":
    serve(Recalculate | JoinPdfs, _handle)
