"""What code draws around a reply: its cards, its requests for approval, and its offer to forget."""

from PySide6.QtWidgets import QTextEdit

from mindloft.agents.triggers import Schedule, Trigger, Use
from mindloft.chats.records import Chat, Message, new_id
from mindloft.core.calls import Invocation, ToolCall
from mindloft.core.widgets import ChoicesWidget, FileWidget, ForgetWidget
from mindloft.lui.perception import Perception
from mindloft.memory.forgetting import Order
from mindloft.memory.memories import draft
from mindloft.ui.chat.conversation import Conversation
from tests.support.approvals import APPEND, asking, left_waiting
from tests.support.helpers import until

UNDO = (Invocation("cancel_reminder", {"about": "rent"}),)
SET = ToolCall("set_reminder", {}, "", receipt="I will remind you.", undo=UNDO, receipt_kind="done")


def conversation(person):
    return next(view for view in person.window.findChildren(Conversation) if view.isVisible())


def perceptions(person):
    """Those of the clicks from now on, which then start no turn."""
    perceived, found = conversation(person).intents.perceived, []
    perceived.disconnect()
    perceived.connect(found.append)
    return found


async def show(person, mind, *replies):
    """Open a chat of these replies, each given as its text and its other fields."""
    agent = await mind.agents.find()
    chat, messages = Chat(new_id(), "Shown", agent.id, 0, 0), []
    for text, fields in replies:
        parent = messages[-1].id if messages else None
        messages.append(question := Message(new_id(), chat.id, parent, agent.id, "user", "Please", 0))
        messages.append(Message(new_id(), chat.id, question.id, agent.id, "assistant", text, 0, **fields))
    await mind.messages.add(*messages, new_chat=chat)
    conversation(person).open(chat.id)
    await until(lambda: conversation(person).last == messages[-1] and person.all("Regenerate"))


async def test_a_receipt_is_a_card_said_once_and_only_the_latest_can_be_undone(person, mind):
    await person.send("What is 12 * 12?")
    assert person.replies() == ["12 × 12 = 144"]
    assert len(person.all("Computed")) == 1

    both = ("I will remind you.\n\nAnything else?", {"calls": (SET,)})
    await show(person, mind, both, ("**Done**\n\nI set an alarm.", {}), both)
    await until(lambda: len(person.all("Done")) == 2)
    assert person.text().count("I will remind you.") == person.text().count("Anything else?") == 2
    assert len(person.all("Undo")) == 1
    assert person.all("Done")[-1].isAncestorOf(person.all("Undo")[0])
    clicks = perceptions(person)
    await person.click("Undo")
    assert clicks == [Perception("Undo that", Invocation("undo", {}))]

    await show(person, mind, ("", {"calls": (SET,), "widgets": (FileWidget("a.txt", "New", 1),)}))
    assert not (await person.find("Done")).isAncestorOf(await person.find("Undo"))
    assert len(person.all("Undo")) == 1


async def test_what_failed_never_looks_done_and_many_cards_are_folded(person, mind):
    failed = ToolCall("add_todo", {}, "Full.", "failed", receipt="Added.", receipt_kind="done")
    sums = [ToolCall("calculator", {}, "", receipt=f"Sum {n}", receipt_kind="computed") for n in range(9)]
    await show(person, mind, ("Done, I added it.", {"calls": (failed, *sums)}))
    await person.find("Not done")
    await person.sees("Used: Work out a sum. Tried: Add a to-do")
    assert (len(person.all("Done")), len(person.all("Computed"))) == (0, 6)
    await person.click("3 more, before these")
    await until(lambda: len(person.all("Computed")) == 9)


async def test_a_choice_sends_its_call(person, mind):
    await show(person, mind, ("Which?", {"widgets": (ChoicesWidget(("Rent", "Neither"), UNDO),)}))
    clicks = perceptions(person)
    await person.click("Rent")
    await person.click("Neither")
    assert clicks == [Perception("Rent", UNDO[0]), Perception("Neither")]


async def test_a_typed_yes_decides_and_anything_else_stays(person, mind, granted):
    turn = await asking(mind)
    conversation(person).open(turn.reply.chat_id)
    await person.find("Allow once")
    edit = await person.find("Message", QTextEdit)
    await person.type("Message", "wait, which notes?")
    await mind.chats.all()
    assert (edit.toPlainText(), len(turn.waiting)) == ("wait, which notes?", 1)
    await person.type("Message", "yes")
    await person.find("Done")
    assert (edit.toPlainText(), (granted / "notes.txt").exists()) == ("", True)


async def test_an_approval_from_before_a_restart_is_decided_in_its_chat(person, mind, granted):
    conversation(person).open((await left_waiting(mind)).chat_id)
    await person.sees("Mindloft closed before you decided")
    await person.sees("path: notes.txt")
    await person.click("Always for this agent")
    await person.find("Done")
    assert not person.all("Allow once")
    assert "append_file" in await mind.workshop.permissions.grants((await mind.agents.find()).id)


async def test_a_trigger_s_is_decided_in_today(person, mind, granted):
    trigger = Trigger("Nightly", Schedule("2020-01-01T09:00"), Use(APPEND.tool, APPEND.arguments))
    await left_waiting(mind, trigger=trigger)
    await person.go("Today")
    await person.click("Allow once")
    await person.sees("Done: Add to the end of a file.")
    await until(lambda: not person.all("Allow once"))
    assert (granted / "notes.txt").exists()


async def test_the_offer_to_forget_gives_way_once_it_is_forgotten(person, mind):
    memory = await mind.memories.add(draft("My locker code is 4417."))
    await show(person, mind, ("Please confirm.", {"widgets": (ForgetWidget(memory.id),)}))
    await person.find("Review and forget…")
    assert "Forgotten" not in person.text()
    await mind.forget(Order(memory))
    await person.sees("Forgotten")
    assert not person.all("Review and forget…")
