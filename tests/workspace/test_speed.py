"""What makes it quick, told by counting tokens."""

import asyncio
import json
from datetime import datetime

import psutil
import pytest

from mindloft.core.events import ignore
from mindloft.core.thought import Section, Segment
from mindloft.foundation import hardware
from mindloft.foundation.engine import Request
from mindloft.foundation.residents import UNLOAD_AFTER, Lease
from mindloft.foundation.scheduler import Caller
from mindloft.mind import open_mind
from mindloft.workspace.prefetch import Draft
from mindloft.workspace.working_memory import layout as thoughts
from mindloft.workspace.working_memory.drafts import DraftReader
from tests.support.helpers import LONG_REPLY, ask, files_holding, run, turn_request, until

QUESTION = "What is the name of my dog?"


@pytest.fixture
def readings(monkeypatch):
    """Each draft that has been read."""
    done, read = [], DraftReader.read

    async def noted(self, draft, state):
        useful = await read(self, draft, state)
        done.append((draft.text, state, useful))
        return useful

    monkeypatch.setattr(DraftReader, "read", noted)
    return done


async def type_and_pause(mind, readings, text, chat_id=None, key_s=0.0):
    for end in range(1, len(text) + 1):
        mind.workspace.prefetcher.typed(text[:end], turn_request(), chat_id)
        await asyncio.sleep(key_s)
    await until(lambda: readings and readings[-1][:2] == (text.strip(), "paused"))


@pytest.mark.parametrize("continuing", [False, True])
async def test_a_message_that_was_read_as_a_draft_is_not_read_again(
    mind, real, encoders, readings, continuing
):
    await run(mind, "memory add", text="My dog is called Biscuit.")
    await run(mind, "memory search", text="dog")
    chat_id = (await ask(mind, "Hello")).reply.chat_id if continuing else None
    await type_and_pause(mind, readings, QUESTION, chat_id, key_s=0.05)
    assert len(await mind.chats.all()) == continuing
    turn = await ask(mind, QUESTION)
    assert "Biscuit" in turn.trace.calls[-1].prompt
    assert (turn.trace.usage.evaluated_tokens, turn.reply.status) == (0, "done")
    assert "growing" in [state for _, state, _ in readings]


@pytest.mark.parametrize(("text", "length"), [("What is the capital of France?", 200), (LONG_REPLY, 5)])
async def test_the_markup_after_a_reply_is_read_before_the_next_message_comes(mind, real, text, length):
    first = await ask(mind, text, reply_length=length, creativity=0)
    spans = (await ask(mind, "Go on.")).trace.calls[-1].spans
    reply = next(n for n, each in enumerate(spans) if each.segment.source == f"message:{first.reply.id}")
    assert spans[reply + 1].segment.text.endswith("user\n")
    assert all(each.cached == each.tokens for each in spans[: reply + 2])


async def test_a_draft_runs_nothing_and_reaches_no_file(mind, real, folders, readings):
    chat_id = (await ask(mind, "Hello")).reply.chat_id
    await mind.residents.unload()
    await ask(mind, "Go on.")
    await type_and_pause(mind, readings, "Add zeppelinesque to my to-do list. " + "Really. " * 100, chat_id)
    await mind.residents.unload()
    assert not files_holding(folders.home, "zeppelinesque")
    (snapshot,) = folders.snapshots.iterdir()
    turn = await ask(mind, "And?")
    assert snapshot.stat().st_size < turn.trace.usage.prompt_tokens * real.cache_per_token
    assert turn.trace.usage.evaluated_tokens < 50


@pytest.mark.slow
@pytest.mark.parametrize("forgotten", [False, True])
async def test_a_tool_is_chosen_at_a_pause_and_runs_only_once_it_is_sent(
    mind, engine, encoders, readings, forgotten
):
    text, call = "add zeppelin fuel to my to-do list", 'add_todo(["zeppelin fuel"])'
    await run(mind, "memory search", text="dog")
    engine.says(call, call)
    await type_and_pause(mind, readings, text)
    assert (engine.unsaid, await mind.workshop.lists.open_tasks()) == ([call], [])
    if forgotten:
        await mind.residents.forget(None)
    turn = await ask(mind, text)
    assert (engine.unsaid, await mind.workshop.lists.open_tasks()) == (
        [] if forgotten else [call],
        ["zeppelin fuel"],
    )
    sources = [span.segment.source for span in turn.trace.calls[-1].spans if text in span.segment.text]
    assert sources == [f"message:{turn.question.id}"]


@pytest.mark.slow
async def test_the_likeliest_quote_is_in_view_until_the_answer_starts(mind, scripted, encoders, tmp_path):
    (tmp_path / "lease.txt").write_text("The flat is on Kiln Row. The deposit for the flat is 900 pounds.")
    await run(mind, "docs add", path=[str(tmp_path / "lease.txt")])
    scripted.script, leads = ["The deposit is 900 pounds."], []
    turn = await mind.stream.send("How much is the deposit for the flat in my lease?", turn_request())
    turn.events.listen(lambda _: leads.append((turn.progress and turn.progress.lead, bool(turn.reply.text))))
    await turn.wait()
    assert {started for lead, started in leads if lead} == {False}
    assert any("lease.txt" in lead and "900 pounds" in lead for lead, _ in leads if lead)


async def test_a_draft_is_never_sent_to_a_server(mind, scripted, readings):
    await type_and_pause(mind, readings, QUESTION)
    assert scripted.requests == []


async def test_on_battery_a_draft_is_read_only_at_a_pause(mind, real, readings, monkeypatch):
    monkeypatch.setattr(hardware, "on_battery", lambda: True)
    await type_and_pause(mind, readings, QUESTION, key_s=0.05)
    assert readings == [(QUESTION, "paused", True)]


async def odds_after(mind, model, turn):
    """How the model would go on. After a full stop these are nearly tied, so rounding picks the word."""
    engine = await mind.scheduler.prepare(model, Caller("", turn_request().options, ignore))
    said = (Segment(Section.DIALOG, turn.reply.text),)
    thought, options = turn.trace.calls[-1].thought, ("<|im_end|>", " It", " Paris")
    request = Request(thought, 0, cache_key=turn.reply.chat_id, opener=said, options=options)
    return (await engine.generate(request, ignore)).odds


@pytest.fixture
def still_clock(monkeypatch):
    """The prompt tells the time, once for each step of the clock, and its wording moves the model's odds."""
    monkeypatch.setattr(thoughts, "local_time", lambda _: datetime(2026, 3, 2, 12))
    monkeypatch.setattr(thoughts, "_CLOCK_STEP_S", 10**12)


async def test_a_restored_cache_gives_the_same_words_as_a_fresh_one(folders, tiny, still_clock):
    async with open_mind(folders) as mind:
        await ask(mind, LONG_REPLY, model=tiny, reply_length=60)
    async with open_mind(folders) as mind:
        restored = await ask(mind, "What is the capital of France?", model=tiny, reply_length=7)
        odds = await odds_after(mind, tiny, restored)
        await mind.residents.unload()
        await mind.residents.forget(None)
        fresh = await mind.stream.regenerate(restored.reply.id, turn_request(tiny, reply_length=7))
        assert (await fresh.wait()).text == restored.reply.text
        assert await odds_after(mind, tiny, fresh) == pytest.approx(odds, abs=0.08)
    assert sum(odds) > 0.2
    usage = fresh.trace.usage
    assert restored.trace.usage.evaluated_tokens < 50 < usage.evaluated_tokens == usage.prompt_tokens


async def test_a_new_chat_does_not_read_its_agents_persona_again(mind, real):
    usages = [
        (await run(mind, "ask", text="Hello", agent=name, reply_length=4))["usage"]
        for name in ("Ada", "Coder") * 2
    ]
    assert all(each["evaluated_tokens"] < 45 < each["prompt_tokens"] for each in usages[2:])


async def test_unused_models_are_unloaded_and_come_back(mind, real, encoders, monkeypatch):
    monkeypatch.setattr("mindloft.core.workers.parent.REST_AFTER_S", 0.5)
    others = set(psutil.Process().children())
    await run(mind, "memory add", text="My dog is called Biscuit.")
    await ask(mind, QUESTION)
    assert set(psutil.Process().children()) - others
    await mind.settings.put(UNLOAD_AFTER, 0.005)
    await until(lambda: set(psutil.Process().children()) <= others)
    await mind.settings.put(UNLOAD_AFTER, 0.0)
    usage = (await ask(mind, "Is my dog a good dog?")).trace.usage
    assert usage.evaluated_tokens < usage.prompt_tokens / 2


async def test_measuring_chooses_the_threads_for_later_runs(mind, real, folders):
    await mind.measure(real, ignore)
    (choice,) = folders.primers.glob("*.json")
    assert json.loads(choice.read_text())["writing"] in hardware.thread_counts()
    choice.write_text('{"reading": 1, "writing": 1}')
    await mind.residents.unload()
    assert "on 1 thread," in str((await ask(mind, "Hello")).trace.steps)


@pytest.mark.slow
async def test_passages_are_read_for_a_growing_draft_only_once_they_stay_the_same(
    mind, real, encoders, tmp_path, monkeypatch
):
    (tmp_path / "lease.txt").write_text("The flat is on Kiln Row. The deposit for the flat is 900 pounds.")
    await run(mind, "docs add", path=[str(tmp_path / "lease.txt")])
    read, generate = [], Lease.generate

    async def noted(self, request, emit):
        read.append("900 pounds" in request.thought[-1].text)
        return await generate(self, request, emit)

    monkeypatch.setattr(Lease, "generate", noted)
    draft = Draft("How much is the deposit for the flat in my lease?", turn_request(), None)
    await mind.workspace.prefetcher._read_ahead(draft, "growing")
    assert read == []
    await mind.workspace.prefetcher._read_ahead(draft, "growing")
    assert read == [True]
