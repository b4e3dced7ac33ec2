"""Taking back the last change in a chat. Each call's record holds the calls that do so."""

from mindloft.specialists.toolbox import Toolbox
from mindloft.workspace.calls import Intent
from mindloft.workspace.situation import Situation

UNDO = "undo"


async def undoing(situation: Situation, toolbox: Toolbox, *, clicked: bool = False) -> list[Intent]:
    """Empty if no recent reply changed anything that can be undone. A click on Undo is its own approval."""
    for message in reversed(situation.recent):
        if calls := [undo for call in reversed(message.calls) for undo in call.undo]:
            return [
                Intent(await toolbox.get(call.tool), call, dictated=clicked, approved=clicked)
                for call in calls
            ]
    return []
