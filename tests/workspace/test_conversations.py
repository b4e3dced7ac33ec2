"""Casual conversations with a perfect model, under each policy. Nothing of ours may get in its way."""

from dataclasses import dataclass

import pytest
from msgspec.structs import replace

from mindloft.foundation import notation
from mindloft.specialists.families import FAMILIES
from mindloft.workspace.answers.research import LOOK_UP
from mindloft.workspace.policies.choosing import CANNOT, taking
from tests.support.helpers import ask, call, run

STATEMENT = (
    "Date,Category,Amount\n2026-10-03,Groceries,64.20\n2026-10-09,Groceries,10\n2026-11-05,Groceries,55\n"
)


@dataclass(frozen=True)
class Say:
    text: str
    calls: str
    """As the guided policy has them written. Empty where no model is needed."""
    gives: str
    prose: str = ""
    reworded: str = ""
    """For the search. Only a local model is asked for it."""
    query: str = ""
    wants_a_change: str = ""
    """The second look that a change to a named file gets under the guided policy."""


def groceries(month):
    return f"SELECT SUM(spent) FROM t WHERE category = 'groceries' AND date = '{month}'"


CONVERSATIONS = {
    "a correction": [
        Say("dont let me forget the bins friday 6pm", 'set_reminder("Bins", "Friday at 6pm")', "18:00"),
        Say("actually make that 7 instead", 'move_reminder("Bins", "7")', "19:00"),
    ],
    "a missing time": [
        Say("remind me to descale the kettle", 'set_reminder("Descale the kettle", "")', "When?"),
        Say("tomorow at 8am", 'set_reminder("Descale the kettle", "tomorrow at 8am")', "08:00"),
    ],
    "undo": [
        Say("chuck oats on the shopping list", 'add_todo(["oats"])', "oats"),
        Say("undo that", "undo()", "removed"),
    ],
    "two requests": [
        Say(
            "remind me to pay rent on the 1st of every month and also put cat litter on my list",
            'set_reminder("Pay rent", "every month on the 1st")\nadd_todo(["cat litter"])',
            "cat litter",
        )
    ],
    "by the state": [Say("got the stamps", 'complete_todo("Buy stamps")', "is done")],
    "which one": [
        Say("cancel the call reminder", 'cancel_reminder("call")', "Which one"),
        Say("the bank one", 'cancel_reminder("Call the bank")', "cancelled"),
    ],
    "in Spanish": [
        Say("Recuérdame mañana a las 8 sacar la basura", 'set_reminder("Basura", "tomorrow at 8am")', "08:00")
    ],
    "impossible": [Say("play some jazz in the kitchen", 'cannot("play music")', "I can't play music")],
    "half possible": [
        Say(
            "text my brother and add glue to my list",
            'cannot("send texts")\nadd_todo(["glue"])',
            "send texts",
        )
    ],
    "a table's follow-up": [
        Say("how much on groceries in october", "", "74.20", query=groceries("October")),
        Say("and in November?", "", "55", query=groceries("November")),
    ],
    "a document": [
        Say(
            "Wie hoch ist die Kaution in meinem Mietvertrag?",
            "",
            "2.175",
            prose="Die Kaution beträgt 2.175.",
            reworded="What is the deposit?",
        ),
    ],
    "a memory": [
        Say(
            "pls remember my sister's birthday is march 14",
            'remember("My sister\'s birthday is March 14")',
            "14",
        ),
        Say(
            "oops no its the 16th",
            'correct_memory("My sister\'s birthday is March 14", "My sister\'s birthday is March 16")',
            "16",
        ),
    ],
    "forgetting": [
        Say("forget my locker code", 'forget("locker code")', "3391"),
        Say("yes please", "", "forgot"),
    ],
    "a file": [
        Say(
            "My flat is 12 Elm Road. Write its address to address.txt",
            'write_file("address.txt", "12 Elm Road")',
            "address",
            wants_a_change="yes",
        ),
        Say("add the postcode AB1 2CD to it", 'append_file("address.txt", "AB1 2CD")', "address"),
    ],
    "time zones": [
        Say("if its 3pm in tokyo what time is it in delhi", 'convert_time("3pm", "Tokyo", "Delhi")', "11:30")
    ],
}


@pytest.fixture
async def home(mind, encoders, granted, tmp_path):
    (library := tmp_path / "Library").mkdir()
    (library / "card.csv").write_text(STATEMENT)
    (library / "lease.txt").write_text("The deposit is 2,175. Dogs are not permitted.")
    await run(mind, "docs add", path=str(library))
    await run(mind, "memory add", text="My locker code is 3391.")
    await call(mind, "add_todo", items=["Buy stamps"])
    for text in ("Call the bank", "Call the vet"):
        await call(mind, "set_reminder", text=text, when="in 3 days at 9am")


async def hold_conversations(mind, granted, script):
    """``script`` is given each turn before it is sent. Returns the turns that went wrong."""
    wrong = {}
    for name, turns in CONVERSATIONS.items():
        for say in turns:
            await script(say)
            reply = (await ask(mind, say.text, name, allow=["*_file"], reply_length=60)).reply
            if say.gives.casefold() not in reply.text.casefold() or reply.error:
                wrong[say.text] = reply.error or reply.text
    assert wrong == {}
    reminders = set(await mind.driver.reminders.texts())
    assert reminders == {"Bins", "Descale the kettle", "Pay rent", "Call the vet", "Basura"}
    assert await mind.workshop.lists.open_tasks() == ["cat litter", "glue"]
    memories = [memory["text"] for memory in await run(mind, "memory list") if not memory["superseded_by"]]
    assert memories == ["My sister's birthday is March 16"]
    assert (granted / "address.txt").read_text().splitlines() == ["12 Elm Road", "AB1 2CD"]


@pytest.mark.slow
async def test_under_the_guided_policy(mind, engine, home, granted):
    async def script(say):
        """Asked again after a call, it has nothing to add."""
        replies = [say.query, say.calls, say.wants_a_change, say.reworded, say.prose]
        engine.says(*filter(None, replies), "reply()")

    await hold_conversations(mind, granted, script)


@pytest.mark.slow
@pytest.mark.parametrize("lead", ["native", "capable"])
async def test_under_the_native_policy(mind, scripted, home, granted, lead):
    await mind.pool.abilities.choose(mind.pool.chat_model, lead)
    functions = {tool.name: tool.parameters for tool in await mind.workshop.toolbox.all()}
    functions |= {LOOK_UP: taking("question"), CANNOT: taking("what"), "undo": {}}
    scripted.default = lambda _: "Anything else?"

    async def script(say):
        written = f'look_up("{say.reworded}")' if say.reworded and lead == "capable" else say.calls
        calls = [
            {"index": index, "function": {"name": made.tool, "arguments": made.arguments}}
            for index, made in enumerate(notation.parse(written, functions))
        ]
        calling = [{"choices": [{"delta": {"tool_calls": calls}}]}]
        scripted.script = [reply for reply in (say.query, calls and calling, say.prose) if reply]

    await hold_conversations(mind, granted, script)


async def test_a_guided_follow_up_reads_only_what_is_new(mind, engine, encoders):
    engine.says('add_todo(["oats"])', 'add_todo(["rye"])')
    await ask(mind, "chuck oats on the shopping list")
    await ask(mind, "and rye too")
    first, second = engine.calls[-2:]
    assert second.prompt.startswith(first.prompt + first.output)
    assert second.read < 60


async def test_plain_chat_is_never_put_to_the_chooser(mind, engine, encoders):
    engine.says("Canberra.")
    turn = await ask(mind, "What is the capital of Australia?")
    assert (turn.reply.text, len(engine.calls)) == ("Canberra.", 1)


async def test_code_hands_a_result_on(mind, engine, encoders, granted):
    engine.says('calculator("48271 * 9973")\nwrite_file("sum.txt", result)', "yes")
    await ask(mind, "Multiply 48271 by 9973, then save the result to sum.txt", allow=["*"])
    assert (granted / "sum.txt").read_text() == "481406683"
    assert "481406683" not in engine.calls[-1].prompt


async def test_a_file_is_not_written_to_in_place_of_what_cannot_be_done(mind, engine, encoders, granted):
    (granted / "packing.txt").write_text("Passport")
    engine.says('write_file("packing.txt", "Sent to my sister")', "no")
    reply = (await ask(mind, "email packing.txt to my sister", allow=["*"])).reply
    assert (reply.text.startswith("I can't"), reply.calls) == (True, ())
    assert (granted / "packing.txt").read_text() == "Passport"


@pytest.mark.parametrize(("is_a_name", "place"), [("yes", "plans.txt"), ("no", "plans/ideas.txt")])
async def test_a_follow_up_renames_only_the_last_text_file(mind, engine, encoders, granted, is_a_name, place):
    (granted / "other.txt").write_text("Other")
    engine.says('write_file("ideas.txt", "a kayak")', "yes")
    await ask(mind, "write a kayak to ideas.txt", allow=["*"])
    engine.says('move_file("ideas.txt", "plans")', is_a_name)
    await ask(mind, "rename it to plans", allow=["*"])
    assert set(granted.rglob("*.txt")) == {granted / "other.txt", granted / place}


async def test_a_follow_up_to_a_reminder_moves_no_files(mind, engine, encoders, granted):
    (granted / "notes.pdf").write_text("Notes")
    engine.says('set_reminder("Vet", "tomorrow at 9am")', 'move_reminder("Vet", "4 in the afternoon")')
    await ask(mind, "remind me about the vet tomorrow at 9am")
    reply = (await ask(mind, "move it to 4 in the afternoon", allow=["*"])).reply
    assert ([made.tool for made in reply.calls], "16:00" in reply.text) == (["move_reminder"], True)


async def test_a_files_name_makes_no_list(mind, engine, encoders, granted):
    engine.says(
        'add_todo(["glue"])\nadd_todo(["rope"], list="kit")\nappend_file("kit.txt", "rope")', "yes", "reply()"
    )
    await ask(mind, "add rope to kit.txt and also put glue on my todo list", allow=["*"])
    assert (await mind.workshop.lists.open_tasks(), (granted / "kit.txt").read_text().strip()) == (
        ["glue"],
        "rope",
    )


async def test_a_second_try_cannot_settle_for_another_reminder(mind, engine, encoders):
    await call(mind, "set_reminder", text="Dentist", when="in 3 days at 9am")
    engine.says('cancel_reminder("plumber")', 'cancel_reminder("Dentist")')
    reply = (await ask(mind, "delete my plumber reminder")).reply
    assert [made.status for made in reply.calls] == ["failed"]
    assert len(await mind.driver.reminders.all()) == 1


async def test_a_button_settles_which_was_meant_with_no_model(mind, engine, encoders):
    for text in ("Call the bank", "Call the vet"):
        await call(mind, "set_reminder", text=text, when="in 3 days at 9am")
    engine.says('cancel_reminder("call")')
    (choices,) = (await ask(mind, "cancel the call reminder")).reply.widgets
    await ask(mind, next(option for option in choices.options if "vet" in option))
    assert await mind.driver.reminders.texts() == ["Call the bank"]


async def test_a_model_that_runs_on_cannot_clear_what_it_has_just_listed(mind, engine, encoders):
    for text in ("Dentist", "Rent"):
        await call(mind, "set_reminder", text=text, when="in 3 days at 9am")
    engine.says("list_reminders()\nthen()", 'cancel_reminder("Dentist")\ncancel_reminder("Rent")')
    reply = (await ask(mind, "get rid of any alarms i dont need")).reply
    assert [made.status for made in reply.calls] == ["done", "declined"]
    assert len(await mind.driver.reminders.all()) == 2


async def test_a_question_about_the_calendar_cannot_touch_a_reminder(mind, engine, encoders):
    engine.says('cancel_reminder("Dentist")')
    assert "does not allow" in (await ask(mind, "Is there anything on my calendar on Friday?")).reply.error


async def test_an_amount_from_nowhere_is_looked_up_before_it_is_computed_with(mind, engine, home):
    engine.says(groceries("October"))
    await ask(mind, "how much on groceries in october")
    november = 'look_up("How much on groceries in November?")'
    engine.says(
        "NONE", 'calculator("74.20 - 52.35")', november, groceries("November"), 'calculator("74.20 - 55")'
    )
    reply = (await ask(mind, "how much more is that than november")).reply
    assert [made.tool for made in reply.calls] == ["look_up", "calculator"]
    assert reply.text.endswith("**19.2**")


async def test_an_agent_with_no_tools_is_never_asked_to_choose_one(mind, engine, encoders):
    groups = tuple(group for family in FAMILIES.values() for group in family)
    await mind.agents.save(replace(await mind.agents.find(), tools_off=groups))
    engine.says("orders")
    assert ((await ask(mind, "cancel my pizza order")).reply.text, len(engine.calls)) == ("orders", 1)
