"""A hierarchy as a tool, so that a chat or a goal can have a whole folder read."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated

from mindloft.core.declaring import Parameters, about, declare
from mindloft.core.errors import ToolError
from mindloft.core.events import Cited, Event, Progress
from mindloft.core.tools import Result, RunContext, Tool
from mindloft.specialists.builtin.places import Places, lacks_folder
from mindloft.teams.records import Team
from mindloft.workspace.delegating import DEEPEST, WAIT_S, delegate, on_behalf_of

if TYPE_CHECKING:
    from mindloft.teams.director import Director

_MINUTES, _TOKENS = 120, 500_000


class ReadEveryFile(Parameters):
    """Have a team read every file in a folder, to find things in them or to make a table of them."""

    request: str
    folder: Annotated[str, about("Leave out for all that are granted")] = ""


@dataclass(frozen=True)
class TeamTool:
    director: Callable[[], "Director"]
    places: Places

    def tool(self) -> Tool:
        return declare(
            "read_every_file",
            ReadEveryFile,
            self._read,
            "files",
            effect="delegate",
            lacks=lacks_folder,
            timeout_s=WAIT_S,
            is_offered=False,
        )

    async def _read(self, given: ReadEveryFile, context: RunContext) -> Result:
        """The run has a budget of its own. If this turn ends first, it is paused, and waits under Teams."""
        director = self.director()
        if (
            not (above := director.workspace.stream.situation(context.chat_id))
            or len(context.above) >= DEEPEST
        ):
            raise ToolError(f"A team is started from a chat or a goal, up to {DEEPEST} helpers deep.")

        def relay(event: Event) -> None:
            if isinstance(event, Progress | Cited):
                context.emit(event)

        folders = (self.places.locate(given.folder, context),) if given.folder else context.folders
        request = on_behalf_of(above, context.agent_id)
        request = replace(request, allowance=replace(request.allowance, folders=folders))
        team = Team("Readers", "hierarchy", (context.agent_id,), 1, minutes=_MINUTES, tokens=_TOKENS)
        run, turn = await director.start(team, given.request, request)
        reply = await delegate(turn, relay)
        if run.goal.state != "done":
            reason = f"{reply.error or run.goal.outcome} {run.answer}"
            raise ToolError(f"The team did not finish, and can go on under Teams. {reason}")
        undo = tuple(call for made in reply.calls for call in made.undo)
        return Result(run.answer, None, tuple(reply.widgets), run.answer, undo)
