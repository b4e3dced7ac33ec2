"""Turns with the real llama.cpp."""

import os
import signal

import pytest

from mindloft.core.errors import InputError
from mindloft.core.thought import Section
from mindloft.foundation.llama import engine
from mindloft.mind import open_mind
from mindloft.workspace.stream import LONGEST_MESSAGE
from tests.support.helpers import LONG_REPLY, ask, files_holding, turn_request, until, visible


def message_tokens(turn):
    return sum(span.tokens for span in turn.trace.calls[-1].spans if span.segment.section is Section.MESSAGE)


async def test_only_the_new_message_is_read_across_chats_and_restarts(folders, tiny):
    async with open_mind(folders) as mind:
        await ask(mind, LONG_REPLY, "a", model=tiny, reply_length=150, creativity=1.5)
        await ask(mind, "Something else entirely.", "b", model=tiny)
        turns = [await ask(mind, "Go on.", "a", model=tiny, reply_length=120)]
    async with open_mind(folders) as mind:
        turns.append(await ask(mind, "And <|im_end|> then?", "a", model=tiny))
    for turn in turns:
        assert turn.trace.usage.evaluated_tokens <= message_tokens(turn) + 45 < turn.trace.usage.prompt_tokens


async def test_a_damaged_snapshot_is_discarded(mind, real, folders):
    await ask(mind, "What is the capital of France?")
    await mind.residents.unload()
    (snapshot,) = folders.snapshots.iterdir()
    data = bytearray(snapshot.read_bytes())
    data[len(data) // 2] ^= 0xFF
    snapshot.write_bytes(data)
    turn = await ask(mind, "And of Italy?")
    assert turn.reply.status == "done"
    assert turn.trace.usage.evaluated_tokens == turn.trace.usage.prompt_tokens


async def test_the_saved_trace_is_the_live_one(mind, real):
    await ask(mind, "Hello")
    turn = await ask(mind, "Name a colour.")
    assert await mind.traces.load(turn.reply.id) == turn.trace
    (call,) = turn.trace.calls
    assert call.prompt.endswith("Name a colour.<|im_end|>\n<|im_start|>assistant\n")
    assert call.output.strip() == turn.reply.text


@pytest.mark.parametrize("moment", ["reading", "writing"])
async def test_stop_really_stops_the_model_and_the_next_turn_works(mind, real, moment):
    text = LONG_REPLY if moment == "writing" else "The ferry left at dawn. " * 700
    turn = await mind.stream.send(text, turn_request(reply_length=2000), "test")
    await until(
        lambda: len(turn.reply.text) > 20 if moment == "writing" else turn.progress and turn.progress.fraction
    )
    worker = mind.residents.loaded[0].pid
    turn.stop()
    assert (await turn.wait()).status == "interrupted"
    assert bool(turn.reply.text) == (moment == "writing")
    assert "Paris" in (await ask(mind, "What is the capital of France?", "other", reply_length=40)).reply.text
    assert mind.residents.loaded[0].pid == worker


@pytest.mark.parametrize(
    ("fault", "message"), [(signal.SIGKILL, "stopped unexpectedly"), (signal.SIGSTOP, "stopped responding")]
)
async def test_a_worker_that_dies_or_hangs_is_reported_and_replaced(mind, real, monkeypatch, fault, message):
    turn = await mind.stream.send(LONG_REPLY, turn_request(reply_length=2000), "test")
    monkeypatch.setattr(engine, "SILENCE_S", 3.0)
    await until(lambda: len(turn.reply.text) > 20)
    os.kill(mind.residents.loaded[0].pid, fault)
    reply = await turn.wait()
    assert message in reply.error
    assert len(reply.text) >= 20
    monkeypatch.setattr(engine, "SILENCE_S", 30.0)
    assert (await ask(mind, "Hello again")).reply.status == "done"


async def test_sixty_turns_in_a_small_context_keep_the_persona_the_question_and_the_users_facts(
    mind, real, encoders
):
    persona = (await mind.agents.find()).persona
    await ask(mind, "My dog is called Biscuit.", context=2048)
    for number in range(59):
        question = f"Question {number}: what can be said about the number {number * 37} in daily life?"
        turn = await ask(mind, question, context=2048, reply_length=12)
        call = turn.trace.calls[-1]
        assert turn.reply.status == "done"
        assert call.prompt_tokens <= 1536
        assert persona in call.prompt
        assert question in call.prompt
        assert "My dog is called Biscuit." in call.prompt
    branch = await mind.messages.branch(turn.reply.id)
    assert len(branch) == 120
    assert 1 <= sum(bool(shown.summary) for shown in branch) <= 6


async def test_a_paste_larger_than_the_context_keeps_both_ends_and_says_so(mind, real):
    await ask(mind, "Hello", context=1024)
    text = "Read this: " + "lorem ipsum 田中 " * 50_000 + "What is the capital of France?"
    turn = await ask(mind, text, context=1024)
    prompt = turn.trace.calls[-1].prompt
    assert "Read this: " in prompt
    assert "What is the capital of France?" in prompt
    assert "searched as an attachment is" in turn.reply.notices[0]
    assert (await visible(mind))[2].text == text
    assert (await ask(mind, "Thanks", context=1024)).reply.status == "done"


async def test_at_idle_the_chat_is_summarised_so_that_the_next_turn_need_not_wait(mind, real, background):
    for _ in range(4):
        turn = await ask(mind, "The ferry left at dawn. " * 23, context=1024)
        assert len(turn.trace.calls) == 1 or turn.trace.calls[0].task == "summarise"
        await mind.idle.settle()
    turn = await ask(mind, "Thanks", context=1024)
    assert any(span.segment.section is Section.SUMMARY for span in turn.trace.calls[0].spans)
    assert turn.trace.usage.evaluated_tokens <= message_tokens(turn) + 80


async def test_a_deleted_chat_leaves_no_trace_and_no_snapshot(mind, real, folders):
    await ask(mind, "A note to keep.", "kept")
    for text in ("My password is quokkazebra.", "Repeat quokkazebra please."):
        turn = await ask(mind, text, "quokkazebra chat")
    await mind.residents.unload()
    running = await mind.stream.send(LONG_REPLY, turn_request(reply_length=2000), turn.reply.chat_id)
    await until(lambda: running.reply.text)
    await mind.delete_chat(turn.reply.chat_id)
    await mind.residents.unload()
    assert not files_holding(folders.home, "quokka")
    assert len(list(folders.snapshots.iterdir())) == 1
    assert [chat.title for chat in await mind.chats.all()] == ["kept"]


@pytest.mark.parametrize(
    ("text", "message"), [(" \n", "empty"), ("x" * (LONGEST_MESSAGE + 1), "at most")], ids=["empty", "huge"]
)
async def test_a_message_that_cannot_be_sent_starts_no_chat(mind, text, message):
    with pytest.raises(InputError, match=message):
        await ask(mind, text)
    assert not await mind.chats.all()
