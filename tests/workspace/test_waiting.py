"""A call that waits for approval: deciding it in words, and after a restart."""

import asyncio
import json
from dataclasses import replace

import pytest

from mindloft.agents.triggers import Say, Schedule, Trigger
from mindloft.core.calls import Invocation
from mindloft.core.declaring import Parameters, declare
from mindloft.core.tools import Result, RunContext
from mindloft.memory.forgetting import Order as Forget
from mindloft.memory.memories import draft
from mindloft.mind import open_mind
from mindloft.workspace import digests
from mindloft.workspace.approvals import Earlier
from mindloft.workspace.calls import Intent, Runner
from mindloft.workspace.request import Allowance, Superior
from mindloft.workspace.routing.waiting import resume
from tests.support.approvals import APPEND, asking, left_waiting
from tests.support.helpers import files_holding, refusal, run, turn_request, until, visible


async def press(mind, verdict):
    words = "No" if verdict == "no" else "Yes"
    return await (await mind.stream.send(words, replace(turn_request(), verdict=verdict), "test")).wait()


async def grants(mind):
    return await mind.workshop.permissions.grants((await mind.agents.find()).id)


def install(mind, run_it, host="a.test"):
    """A tool that sends nothing, though it is declared to."""
    toolbox = mind.workshop.toolbox
    toolbox.built_in[:] = [tool for tool in toolbox.built_in if tool.name != "post"]
    toolbox.built_in.append(declare("post", Post, run_it, "web", effect="send", host=lambda _: host))


class Post(Parameters):
    """Post something."""


async def post(given, context):
    return Result("Posted.", answer=f"Posted, doubted: {context.doubted}.")


async def test_an_approval_outlives_a_restart_and_runs_once(folders, tmp_path):
    (work := tmp_path / "Work").mkdir()
    async with open_mind(folders) as mind:
        await asking(mind, allowance=Allowance(folders=(work,), can_ask=True))
    async with open_mind(folders) as mind:
        assert (await run(mind, "inbox list"))["waiting"][0]["call"]["arguments"] == APPEND.arguments
        turn = await run(mind, "ask", text="Yes.", chat="test")
        assert turn["receipts"] == [{"tool": "append_file", "kind": "done", "text": turn["answer"]}]
        assert not await mind.stream.kept_approvals()
        assert not await grants(mind)
        again = await mind.stream.regenerate(turn["message"], replace(turn_request(), verdict="once"))
        assert (await again.wait()).text == "Nothing is waiting for your approval."
    assert (work / "notes.txt").read_text().split() == ["hello"]


async def test_it_is_on_disk_while_it_waits_and_gone_before_the_call_runs(mind):
    async def look(given, context):
        return Result("", answer=str(len((await visible(mind))[-1].widgets)))

    install(mind, look)
    turn = await asking(mind, Invocation("post", {}))
    await mind.messages.mark_abandoned()  # As the next start would, after a crash.
    (kept,) = await mind.stream.kept_approvals()
    assert [kept.approval] == turn.waiting
    turn.decide(kept.approval.id, "once")
    assert (await turn.wait()).text == "0"


async def test_stop_withdraws_it_even_just_before_quitting(mind, granted):
    turn = await asking(mind)
    turn.stop()
    await mind.stream.suspend()
    assert not (await visible(mind))[-1].widgets


async def test_no_runs_nothing_and_always_is_granted(mind, granted):
    await left_waiting(mind)
    assert "You declined it" in (await press(mind, "no")).text
    assert not list(granted.iterdir())
    await left_waiting(mind)
    assert (await press(mind, "always")).calls[0].status == "done"
    assert await grants(mind) == {"append_file": {""}}


@pytest.mark.parametrize(("before", "after"), [("one", "two"), (None, "new"), ("one", None)])
async def test_it_is_not_run_on_a_file_that_has_changed(mind, granted, before, after):
    notes = granted / "notes.txt"
    if before:
        notes.write_text(before)
    await left_waiting(mind)
    notes.unlink(missing_ok=True)
    if after:
        notes.write_text(after)
    reply = await press(mind, "always")
    assert "notes.txt has changed since I asked" in reply.text
    assert (reply.calls, await grants(mind)) == ((), {})


async def test_digests_cover_globs_and_large_files_but_never_our_own_data(mind, granted, monkeypatch):
    tool, places = await mind.workshop.toolbox.get("append_file"), mind.workshop.places
    context = RunContext("", folders=(granted, mind.folders.home))

    async def of(name):
        return await digests.file_digests(tool, {"path": name, "content": "a.txt"}, places, context)

    (granted / "a.txt").write_text("a")
    first = await of("*.txt")
    (granted / "a.txt").write_text("a")
    assert list(first) == ["*.txt"]
    assert await of("*.txt") == first
    (granted / "b.txt").touch()
    assert await of("*.txt") != first
    monkeypatch.setattr(digests, "MOST_BYTES_READ", 0)
    large = await of("a.txt")
    (granted / "a.txt").write_text("ab")
    assert await of("a.txt") != large
    for name in (str(mind.folders.database), "\0", "x" * 300, ""):
        assert await of(name) == {}


async def test_it_is_vetted_again(mind, granted):
    await left_waiting(mind)
    await mind.workshop.permissions.revoke_folder((await mind.agents.find()).id, granted)
    assert (await press(mind, "once")).calls[0].status == "failed"
    assert not list(granted.iterdir())


async def test_it_is_not_run_by_a_tool_that_has_changed_or_gone(mind):
    install(mind, post)
    await left_waiting(mind, Invocation("post", {}))
    install(mind, post, host="b.test")
    assert "That tool has changed" in (await press(mind, "once")).text
    await left_waiting(mind, Invocation("post", {}))
    mind.workshop.toolbox.built_in.pop()
    assert "no longer installed" in (await press(mind, "once")).text


async def test_a_host_that_outside_text_may_have_chosen_stays_doubted(mind):
    async def as_a_model_would(situation):
        situation.request, situation.read_outside = replace(situation.request, work=None), True
        tool = await mind.workshop.toolbox.get("post")
        await Runner(mind.workshop.permissions, situation).run([Intent(tool, situation.request.call)])

    install(mind, post)
    await left_waiting(mind, Invocation("post", {}), work=as_a_model_would)
    assert (await press(mind, "once")).text == "Posted, doubted: True."


async def test_a_goal_s_or_a_helper_s_call_is_not_kept(mind, granted):
    async def as_a_goal(situation):
        situation.request = replace(situation.request, work=None)
        tool = await mind.workshop.toolbox.get(APPEND.tool)
        await Runner(mind.workshop.permissions, situation, Earlier()).run([Intent(tool, APPEND)])

    above = await asking(mind, work=as_a_goal)
    superior = Superior(mind.stream.situation(above.reply.chat_id).context, above.ask, False)
    await mind.stream.send("Do it", replace(turn_request(can_ask=True), call=APPEND, superior=superior))
    await until(lambda: len(above.waiting) == 2)
    assert await mind.stream.decide_in_words(above.reply.chat_id, "yes") is None
    await mind.stream.suspend()
    assert not await mind.stream.kept_approvals()


@pytest.mark.parametrize("speaker", ["trigger", "superior"])
async def test_only_the_user_s_own_message_approves(mind, granted, speaker):
    async def try_to_resume(situation):
        outcomes.append(await resume(situation, "once", mind.workshop.toolbox, mind.workshop.permissions))

    outcomes, reply = [], await left_waiting(mind)
    others = {
        "trigger": Trigger("t", Schedule("2020-01-01T09:00"), Say("Yes")),
        "superior": Superior(RunContext(reply.agent_id), None, False),
    }
    request = replace(turn_request(), work=try_to_resume, **{speaker: others[speaker]})
    await (await mind.stream.send("Yes", request, "test")).wait()
    assert outcomes == [None]


async def test_it_lapses_when_something_else_is_said(mind, granted):
    reply = await left_waiting(mind)
    await run(mind, "ask", text="What is 12 * 12?", chat="test")
    assert "No approval" in await refusal(mind, "inbox approve", id=reply.kept_approval.approval.id)
    assert (await press(mind, "once")).text == "Nothing is waiting for your approval."


async def test_the_inbox_command_approves_it(mind, granted):
    reply = await left_waiting(mind)
    assert "notes.txt" in (await run(mind, "inbox approve", id=reply.kept_approval.approval.id))["answer"]
    assert (granted / "notes.txt").exists()


async def test_forgetting_takes_it_away_and_leaves_the_chat_readable(mind, granted):
    fact = "My locker code is 4417."
    memory = await mind.memories.add(draft(fact))
    summed = await run(mind, "ask", text="What is 12 * 12?", chat="test")
    await left_waiting(mind, Invocation("append_file", {"path": "notes.txt", "content": fact}))
    await mind.forget(Forget(memory, with_messages=True, also=[f"message:{summed['message']}"]))
    assert len(await visible(mind)) == 4
    assert not await mind.stream.kept_approvals()
    assert not files_holding(mind.folders.home, "locker code")


async def test_an_export_leaves_it_out(mind, granted):
    await left_waiting(mind)
    assert "approval" not in json.dumps(await run(mind, "chats export"))


@pytest.mark.parametrize(("word", "status"), [("yes", "done"), (" No! ", "declined")])
async def test_ask_decides_a_running_turn_in_a_word(mind, granted, word, status):
    turn = await asking(mind)
    assert await mind.stream.decide_in_words(turn.reply.chat_id, "yes, but call it other.txt") is None
    report = await run(mind, "ask", text=word, chat="test")
    assert (report["message"], report["calls"][0]["status"]) == (turn.reply.id, status)
    assert (granted / "notes.txt").exists() == (status == "done")


async def test_one_yes_approves_one_call_and_ask_returns_at_the_next(mind, granted):
    async def twice(situation):
        tool = await mind.workshop.toolbox.get(APPEND.tool)
        for _ in range(2):
            await Runner(mind.workshop.permissions, situation).run([Intent(tool, APPEND)])

    turn = await asking(mind, work=twice)
    async with asyncio.timeout(20):
        report = await run(mind, "ask", text="yes", chat="test")
    assert len(report["calls"]) == 1
    assert report["widgets"][-1]["approval"]["id"] == turn.waiting[0].id
