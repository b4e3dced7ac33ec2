"""What was heard in a recording, laid out in pages by time."""

from collections.abc import Sequence

from mindloft.core.errors import InputError
from mindloft.core.media import PAGE_S
from mindloft.foundation.senses.jobs import NO_SPEECH, Heard
from mindloft.memory.readers.jobs import Parsed


def paged(heard: Sequence[Heard]) -> Parsed:
    """The rest of a sentence stays with its start, unless it runs on for more than a page."""
    if not heard:
        raise InputError(NO_SPEECH)
    pages: list[str] = []
    for each in heard:
        number = int(each.start // PAGE_S) + 1
        if not pages or pages[-1].endswith((".", "?", "!", "。")) or number > len(pages) + 1:
            pages += [""] * (number - len(pages))
        pages[-1] = f"{pages[-1]} {each.text}".lstrip()
    return Parsed(pages)
