"""Second looks at a small model's changes to files, each a yes or a no about the user's message."""

from collections.abc import Sequence
from pathlib import PurePath

from mindloft.core.calls import Invocation
from mindloft.core.prompts import opening
from mindloft.core.text import shorten
from mindloft.foundation.scheduler import Scheduler
from mindloft.workspace.policies.choosing import CANNOT, Choices
from mindloft.workspace.routing.signs import FILE
from mindloft.workspace.situation import Situation

_LONGEST = 300


async def without_stand_ins(
    calls: Sequence[Invocation], choices: Choices, scheduler: Scheduler
) -> list[Invocation]:
    """Asked to do with a file what no tool does, such as to post it, it writes to the file instead."""
    situation, tools = choices.situation, choices.tools
    changing = [call for call in calls if call.tool in tools and tools[call.tool].effect == "write"]
    if not changing or choices.offer.ordered or not FILE.search(situation.asked):
        return list(calls)
    asked = shorten(situation.asked, _LONGEST)
    if await scheduler.weigh(situation.caller, opening("desk.changing"), asked) > 0:
        return list(calls)
    others = [call for call in calls if call not in changing]
    is_refused = any(call.tool == CANNOT for call in others)
    return others if is_refused else [*others, Invocation(CANNOT, {"what": "do that"})]


async def with_its_ending(call: Invocation, situation: Situation, scheduler: Scheduler) -> Invocation:
    """A new name that lacks the file's ending would be taken for a folder."""
    path, to = (str(call.arguments.get(name, "")) for name in ("path", "to"))
    is_unclear = to and not PurePath(to).suffix and not {"/", "\\", "*"} & set(path + to)
    if call.tool != "move_file" or not is_unclear or not PurePath(path).suffix:
        return call
    asked = f"Request: {shorten(situation.asked, _LONGEST)}\nQuestion: Is “{to}” to be the file's new name?"
    if await scheduler.weigh(situation.caller, opening("desk.meant"), asked) <= 0:
        return call
    return Invocation(call.tool, call.arguments | {"to": to + PurePath(path).suffix})
