"""``mindloft inbox``."""

import time
from typing import Annotated

from mindloft.cli.command import Command, Options, Report, option
from mindloft.core.calls import Verdict
from mindloft.core.errors import InputError
from mindloft.core.events import Emit
from mindloft.core.text import revealed, shorten
from mindloft.drives.recurrence import spell_moment
from mindloft.foundation.options import REPLY_OPTIONS
from mindloft.lui.perception import decided
from mindloft.mind import Mind
from mindloft.workspace.request import TurnRequest


class Decide(Options):
    id: Annotated[str, option("a waiting approval's id", positional=True)]
    no: Annotated[bool, option("decline it")] = False


class Upcoming(Options):
    id: Annotated[str, option("the id of something that is coming up", positional=True)]


async def show(mind: Mind, options: Options, emit: Emit) -> Report:
    approvals = [each for turn in mind.stream.turns for each in turn.waiting]
    approvals += [kept.approval for kept in await mind.stream.kept_approvals()]
    upcoming, letters = await mind.driver.timetable.upcoming(), await mind.driver.inbox.letters()
    lines = [f"waiting   {each.id}  {revealed(str(each.call))}" for each in approvals]
    lines += [
        f"upcoming  {e.trigger.id}  {e.trigger.name}, {spell_moment(e.due or 0, time.time())}"
        for e in upcoming
    ]
    lines += [
        f"result    {spell_moment(e.item.at, time.time())}  {e.item.title}: {shorten(e.text, 80)}"
        for e in letters
    ]
    data = {
        "waiting": approvals,
        "upcoming": [
            {"id": each.trigger.id, "name": each.trigger.name, "due": each.due} for each in upcoming
        ],
        "results": [
            {"title": each.item.title, "at": each.item.at, "text": each.text, "chat": each.item.chat_id}
            for each in letters
        ],
    }
    return Report(data, "\n".join(lines) or "Nothing is waiting or coming up, and there are no results.")


async def approve(mind: Mind, options: Decide, emit: Emit) -> Report:
    verdict: Verdict = "no" if options.no else "once"
    for turn in mind.stream.turns:
        if any(approval.id == options.id for approval in turn.waiting):
            turn.decide(options.id, verdict)
            return Report({"approved": not options.no}, "Declined." if options.no else "Approved.")
    for kept in await mind.stream.kept_approvals():
        if kept.approval.id == options.id:
            request = TurnRequest(
                mind.settings.get(REPLY_OPTIONS), agent=kept.reply.agent_id, verdict=verdict
            )
            turn = await mind.stream.send(decided(verdict).words, request, kept.reply.chat_id)
            reply = await turn.wait()
            return Report({"approved": not options.no, "answer": reply.text}, reply.text, reply.error)
    raise InputError(f"No approval with the id “{options.id}” is waiting.")


async def cancel(mind: Mind, options: Upcoming, emit: Emit) -> Report:
    await mind.driver.timetable.cancel(await mind.driver.timetable.find(options.id))
    return Report({"cancelled": options.id}, "Cancelled.")


COMMANDS = (
    Command("inbox list", "print what is waiting, what is coming up, and results", Options, show),
    Command("inbox approve", "answer a waiting approval", Decide, approve),
    Command("inbox cancel", "cancel a reminder, or switch a schedule off", Upcoming, cancel),
)
