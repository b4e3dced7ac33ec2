"""What a small model is left to write when the user asks for no change, or for only one."""

import pytest

from mindloft.workspace.routing.intents import LABELS, Classifier, Reading
from tests.support.helpers import ask, call

pytestmark = pytest.mark.usefixtures("encoders")


@pytest.mark.slow
@pytest.mark.parametrize(
    "text",
    [
        "i keep putting the boiler one off haha",
        "did i already cancel the boiler reminder or not",
        "is that every day or only the once?",
        "no",
    ],
)
async def test_a_remark_or_a_question_leaves_no_way_to_change_anything(mind, engine, text):
    await call(mind, "set_reminder", text="Service the boiler", when="in 3 days at 9am")
    await ask(mind, "remind me tomorrow at 9am to feed the cat")
    engine.says('cancel_reminder("Service the boiler")')
    reply = (await ask(mind, text)).reply
    assert reply.calls == ()
    assert len(await mind.driver.reminders.texts()) == 2


async def test_a_turn_does_not_take_back_its_own_change(mind, engine):
    engine.says('set_reminder("Vet", "in 2 hours")', 'cancel_reminder("Vet")')
    await ask(mind, "ping me in 2 hours about the vet and also put oats on my shopping list")
    assert engine.unsaid == []
    assert await mind.driver.reminders.texts() == ["Vet"]


async def test_an_item_that_nobody_named_is_asked_for(mind, engine):
    engine.says('add_todo(["Vitamin C"])')
    reply = (await ask(mind, "add irn bru to my groceries")).reply
    assert await mind.workshop.lists.open_tasks() == []
    assert reply.text.endswith("?")


async def test_two_terse_orders_are_both_carried_out_and_the_list_is_shown_once(mind, engine):
    await call(mind, "add_todo", items=["Milk"])
    engine.says('remove_todo("Milk")\nadd_todo(["oats"])')
    (checklist,) = (await ask(mind, "remove milk, add oats")).reply.widgets
    assert [item.text for item in checklist.items] == ["oats"]


async def test_the_reply_to_thanks_reads_a_result_and_neither_arguments_nor_the_clock(mind, engine):
    await ask(mind, "remind me tomorrow at 9am to feed the cat")
    engine.says("You are welcome.")
    await ask(mind, "great, thanks a lot")
    (made,) = engine.calls
    assert "<tool_response>set_reminder: Set for" in made.prompt
    assert "arguments" not in made.prompt
    assert "Sent on" not in made.prompt


async def test_what_is_removed_is_not_added_again(mind, engine):
    await call(mind, "add_todo", items=["olive oil"])
    engine.says('remove_todo("olive oil")\nadd_todo(["oil"])')
    await ask(mind, "take the oil off my list")
    assert await mind.workshop.lists.open_tasks() == []


async def test_what_is_undone_is_not_done_again(mind, engine):
    await call(mind, "add_todo", items=["Book car service"])
    engine.says('complete_todo("Book car service")', 'undo()\ncomplete_todo("car service")')
    await ask(mind, "mark the car service as done")
    await ask(mind, "oh undo that")
    assert await mind.workshop.lists.open_tasks() == ["Book car service"]


async def test_no_other_change_may_stand_in_for_one_that_failed(mind, engine):
    await call(mind, "add_todo", items=["Milk"])
    engine.says('remove_todo("cream")', 'complete_todo("Milk")')
    reply = (await ask(mind, "take cream off my list, we have milk", allow=["*"])).reply
    assert "does not allow" in reply.error
    assert await mind.workshop.lists.open_tasks() == ["Milk"]


async def test_in_doubt_a_task_with_its_own_list_leaves_the_user_s_alone(mind, engine, monkeypatch):
    async def unsure(self, text):
        return Reading(dict.fromkeys(LABELS, 0.0) | {"todo": 0.55, "chat": 0.45}, several=0.0)

    monkeypatch.setattr(Classifier, "read", unsure)
    engine.says("pear, plum, quince")
    reply = (await ask(mind, "Put the list in order.\n\nList: plum, quince, pear")).reply
    assert (reply.text, reply.route, len(engine.calls)) == ("pear, plum, quince", "chat", 1)


async def test_a_second_try_cannot_tick_off_other_things_that_the_message_names(mind, engine):
    await call(mind, "add_todo", items=["Bread"])
    engine.says('complete_todo("milk")\nadd_todo(["tea"])', 'complete_todo("tea")\ncomplete_todo("Bread")')
    await ask(mind, "tick off the milk and add tea, bread is still needed", allow=["*"])
    assert await mind.workshop.lists.open_tasks() == ["Bread", "tea"]


async def test_a_move_to_something_that_is_no_time_may_become_a_rewording(mind, engine):
    await ask(mind, "remind me tomorrow at 9am to feed the cat")
    engine.says(
        'move_reminder("Feed the cat", "dog")', "unclear", 'rename_reminder("Feed the cat", "Feed the dog")'
    )
    await ask(mind, "sorry i meant the dog")
    assert await mind.driver.reminders.texts() == ["Feed the dog"]
