"""Branches, titles and background work, with a scripted model."""

import asyncio

from hypothesis import given
from hypothesis import strategies as st

from mindloft.workspace.working_memory.notes import Notes
from tests.support.helpers import ask, turn_request, until, visible
from tests.support.servers import HOLD


async def texts(mind):
    return [message.text for message in await visible(mind)]


async def test_a_message_is_saved_before_its_turn_is_announced(mind, scripted):
    scripted.script = [[HOLD]]
    await mind.stream.send("Hello", turn_request(), "test")
    assert [(each.text, each.status) for each in await visible(mind)] == [("Hello", "done"), ("", "writing")]


async def test_regenerating_and_editing_make_branches_that_can_be_revisited(mind, scripted):
    scripted.script = ["One", "Two", "Two again", "Three"]
    first, second = await ask(mind, "1"), await ask(mind, "2")
    await (await mind.stream.regenerate(second.reply.id, turn_request())).wait()
    assert await texts(mind) == ["1", "One", "2", "Two again"]
    assert scripted.sent(2) == scripted.sent(1)
    await (await mind.stream.edit(first.question.id, "3", turn_request())).wait()
    assert await texts(mind) == ["3", "Three"]
    assert len(scripted.sent()) == 2
    await mind.messages.reveal(first.question.id)
    assert await texts(mind) == ["1", "One", "2", "Two again"]
    await mind.messages.reveal(second.reply.id)
    assert await texts(mind) == ["1", "One", "2", "Two"]


async def test_messages_sent_at_once_to_one_chat_take_turns(mind, scripted):
    await asyncio.gather(*(ask(mind, str(number)) for number in range(4)))
    assert [message.role for message in await visible(mind)] == ["user", "assistant"] * 4


async def test_reasoning_reaches_neither_the_reply_nor_the_title_nor_the_next_prompt(
    mind, scripted, background
):
    scripted.script = [
        ["Secret musing\n</th", "ink>\n\nFour."],
        ["<think>More musing</thi", "nk>Simple sums"],
    ]
    turn = await ask(mind, "What are two and two?", chat=None, thinking=True)
    await mind.idle.settle()
    assert (turn.reply.text, turn.reply.reasoning) == ("Four.", "Secret musing")
    assert [chat.title for chat in await mind.chats.all()] == ["Simple sums"]
    assert "musing" not in str(scripted.sent())


async def test_a_rambling_title_is_not_used_and_the_users_own_is_never_replaced(mind, scripted, background):
    scripted.script = ["Hi", "Sure! Here is a title that I believe would suit this conversation"]
    await ask(mind, "Plan a week", chat=None)
    await mind.idle.settle()
    await ask(mind, "Hello", "My name for it")
    await mind.idle.settle()
    assert [chat.title for chat in await mind.chats.all()] == ["My name for it", "Plan a week"]
    assert len(scripted.requests) == 3


async def test_background_work_gives_way_to_a_turn_and_is_done_later(mind, scripted, background):
    scripted.script = ["Hi", [HOLD], "Second reply", "A title"]
    await ask(mind, "Hello", chat=None)
    await until(lambda: len(scripted.requests) == 2)
    assert (await ask(mind, "Quick", "other")).reply.text == "Second reply"
    await mind.idle.settle()
    assert await mind.chats.find("A title")


def test_notes_quote_what_the_user_says_of_themselves_and_nothing_else():
    notes = Notes()
    notes.quote(
        [
            "Hi! I'm Marta. What is my horoscope?",
            "Tell me about my town.",
            "Meine Katze heißt Mia.",
            "I'm Marta.",
        ]
    )
    assert notes.quotes == ["The user said: “I'm Marta.”", "The user said: “Meine Katze heißt Mia.”"]


@given(st.lists(st.text().map("I {}".format)), st.lists(st.text()))
def test_notes_read_back_as_they_were_written(messages, summaries):
    notes = Notes()
    notes.quote(messages)
    for summary in summaries:
        notes.add_stretch(summary)
    assert Notes.parse(str(notes)) == notes
