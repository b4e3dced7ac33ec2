"""What a team is to bring back from a folder, as its manager reads the request."""

import msgspec
from msgspec import Struct

from mindloft.core.prompts import opening
from mindloft.core.text import shorten
from mindloft.foundation import notation
from mindloft.foundation.engine import Shape
from mindloft.foundation.options import Task
from mindloft.foundation.scheduler import Assignment, Caller, Scheduler

MOST_COLUMNS = 12
_TOKENS = 200
_NAME, _SENTENCE = r'"[^"\\\n:/]{1,40}"', r'"[^"\\\n]{5,160}"'
_PATTERN = (
    rf'table\(\[{_NAME}(, {_NAME}){{0,{MOST_COLUMNS - 1}}}\], "[^"\\\n:/]{{1,60}}\.xlsx"\)'
    rf"|find\({_SENTENCE}, \[{_SENTENCE}(, {_SENTENCE}){{3}}\]\)"
)
_FUNCTIONS = {
    name: {"properties": {argument: {} for argument in arguments}, "required": arguments}
    for name, arguments in (("table", ["columns", "to"]), ("find", ["question", "samples"]))
}


class Brief(Struct, frozen=True):
    columns: list[str] = []
    """For a table with a row for each file. With none, sentences are sought."""
    to: str = "table.xlsx"
    question: str = ""
    """Asked of each sentence."""
    samples: list[str] = []
    """Made-up sentences of the kind that is sought, which real ones resemble more than the request."""


async def brief_for(request: str, scheduler: Scheduler, caller: Caller) -> Brief:
    """A server's model may write neither form. The request itself is then what is asked of each sentence."""

    async def ask(assignment: Assignment) -> str:
        return await assignment.complete(
            opening("teams.brief"), shorten(request, 600), Shape(pattern=_PATTERN), _TOKENS
        )

    try:
        call, *_ = notation.parse(await scheduler.run(Task.ACT, caller, ask), _FUNCTIONS)
        return msgspec.convert(call.arguments, Brief)
    except (ValueError, msgspec.ValidationError):
        return Brief()
