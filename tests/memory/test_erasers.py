"""Every store's eraser: what is listed stays until it is chosen, and is then gone from every file."""

import shutil
from contextlib import closing
from pathlib import Path

import pytest
from msgspec.structs import replace

from mindloft.agents.triggers import Phrase, Say, Trigger
from mindloft.core.widgets import AudioWidget, BoardWidget, TableWidget, TextWidget
from mindloft.drives.goals import Budget, Goal, Task
from mindloft.drives.workflows import Step, Workflow
from mindloft.learning.trainings import Sample, Training
from mindloft.mind import erasers, open_mind
from mindloft.store.opening import open_in_memory
from tests.support.helpers import ask, call, files_holding, refusal, run, visible

pytestmark = pytest.mark.usefixtures("encoders")
FACT = "My locker word is marzipan"


async def remember(mind, text, **more):
    return (await run(mind, "memory add", text=text, **more))["id"]


def keys(report):
    return [holder["key"] for holder in report["remaining"]]


def test_every_text_column_has_an_eraser():
    """A new column goes into its package's eraser.py: under ``texts``, or else under ``wordless``."""
    with closing(open_in_memory()) as db:
        in_schema = db.execute(
            "SELECT tables.name, columns.name FROM sqlite_master AS tables, pragma_table_info(tables.name) "
            "AS columns WHERE tables.type = 'table' AND columns.type NOT IN ('INTEGER', 'REAL') "
            "AND tables.name NOT LIKE 'sqlite%' AND tables.name NOT LIKE 'message_index%'"
        ).fetchall()
    registered = [
        (table.name, column)
        for eraser in erasers()
        for table in eraser.tables
        for column in (*table.texts, *table.wordless.split())
    ]
    assert sorted(registered) == sorted(in_schema)


async def put_it_everywhere(mind, granted):
    agent = await mind.agents.find()
    trigger = Trigger("Locker", Phrase(("open the locker",), False), Say(FACT))
    await mind.agents.save(replace(agent, persona=f"Be brief. {FACT}.", triggers=(trigger,)))
    await mind.workspace.workflows.save(Workflow("Gym", (Step("answer", {"text": FACT}),)))
    await call(mind, "add_todo", items=[FACT])
    (granted / "notes.txt").write_text(FACT)
    await run(mind, "docs add", path=str(granted / "notes.txt"))
    await call(mind, "delete_file", path=str(granted / "notes.txt"))
    await run(mind, "records create", name="Words", fields="Note")
    await mind.long_term.tables.add_row("Words", {"Note": FACT})
    await mind.long_term.tables.add_row("Words", {"Note": "Eggs"})
    await mind.school.examples.add(agent.id, [("What is it?", FACT)])
    training = Training("t", agent.id, "tiny", 1.0, (), 1, steps=5)
    await mind.school.trainer.trainings.add(training, [Sample("s", "t", "What is it?", FACT)])
    reply = (await ask(mind, "12 * 12")).reply
    await mind.workspace.goals.save(Goal(reply.chat_id, f"Write down: {FACT}", Budget(), state="paused"))
    await remember(mind, f"Jo knows that {FACT}")
    shutil.copy(mind.folders.database, mind.folders.home / "damaged-20260101-120000.db")


async def test_what_holds_the_words_stays_until_it_is_chosen(mind, folders, granted):
    memory = await remember(mind, FACT)
    await put_it_everywhere(mind, granted)
    await mind.backups.make()
    before = folders.database.read_bytes()
    offered = await run(mind, "memory forget", id=memory, dry_run=True)
    assert folders.database.read_bytes() == before
    kinds = "adapter agent damaged document example goal memory sample table todo undo workflow"
    assert sorted(holder["kind"] for holder in offered["remaining"]) == kinds.split()

    assert keys(await run(mind, "memory forget", id=memory, with_messages=True)) == keys(offered)
    assert not (await run(mind, "memory erase", text=FACT, keys=keys(offered)))["remaining"]
    assert not files_holding(folders.home, "marzipan")
    agent = await mind.agents.find()
    assert (agent.persona, agent.triggers[0].response) == ("Be brief. [forgotten]", Say("[forgotten]"))
    assert await mind.agents.history(agent.id)
    assert (await mind.long_term.tables.get("Words")).table.rows == [["[forgotten]"], ["Eggs"]]


async def test_a_key_that_is_not_on_offer_is_refused_and_nothing_goes(mind):
    memory, other = await remember(mind, FACT), await remember(mind, "A kite is red")
    for key in (f"memory:{other}", "damaged:../mindloft.db", "message:none", "nonsense"):
        assert "Nothing was erased" in await refusal(mind, "memory forget", id=memory, also=key)
    assert len(await run(mind, "memory list")) == 2


async def test_what_only_a_backup_holds_is_offered_and_its_namesake_stays(mind, folders):
    memory = await remember(mind, FACT)
    await mind.workspace.workflows.save(Workflow("Gym", (Step("answer", {"text": FACT}),)))
    await mind.backups.make()
    await mind.workspace.workflows.save(kept := Workflow("Gym", (Step("answer", {"text": "Go."}),)), "Gym")
    (holder,) = (await run(mind, "memory forget", id=memory, dry_run=True))["remaining"]
    assert holder["only_in_backups"]
    await run(mind, "memory forget", id=memory, also=holder["key"])
    assert not files_holding(folders.home, "marzipan")
    assert await mind.workspace.workflows.all() == [kept]


async def test_a_reply_that_rewords_it_is_offered_and_can_be_blanked(mind, scripted, folders):
    await run(mind, "memory consent", episodes=True)
    memory = await remember(mind, FACT)
    scripted.script = ["Think of almond paste."]
    reply = (await ask(mind, "What is my locker word?")).reply
    widgets = (BoardWidget("8/8/8/8/8/8/8/K6k w - - 0 1"), AudioWidget("almond", b"RIFF"))
    await mind.messages.update(replace(reply, widgets=(*widgets, TableWidget.of("T", ["A"], [["almond"]]))))
    report = await run(mind, "memory forget", id=memory, with_messages=True)
    assert f"message:{reply.id}" in keys(report)
    assert (await visible(mind))[1].text == reply.text
    await run(mind, "memory erase", text=FACT, keys=f"message:{reply.id}")
    assert not files_holding(folders.home, "almond")
    assert (await visible(mind))[1].widgets[:2] == (widgets[0], TextWidget("[forgotten]"))
    assert await mind.traces.load(reply.id)


async def test_a_replaced_fact_that_is_chosen_goes_with_its_messages(mind, folders):
    for fact in ("I live in Leeds", "I live in York now"):
        await ask(mind, f"Remember that {fact}")
    york, leeds = (memory["id"] for memory in await run(mind, "memory list"))
    await run(mind, "memory forget", id=york, with_messages=True, also=f"memory:{leeds}")
    assert not files_holding(folders.home, "Leeds") + files_holding(folders.home, "York")


async def test_a_replaced_fact_is_current_once_it_is_told_again(mind):
    await remember(mind, "I live in Leeds", at="2025-01-05")
    await run(mind, "memory forget", id=await remember(mind, "I live in York"))
    told = await remember(mind, "I live in Leeds")
    assert [memory["id"] for memory in await run(mind, "memory list") if not memory["superseded_by"]] == [
        told
    ]


async def test_a_message_that_is_kept_does_not_put_the_fact_in_a_tool_prompt(mind, scripted):
    await ask(mind, f"Remember that {FACT}")
    await run(mind, "memory forget", id=(await run(mind, "memory list"))[0]["id"])
    await ask(mind, "Use add_todo to put that on my list")
    assert "[forgotten]" in str(scripted.requests[0])
    assert "marzipan" not in str(scripted.requests)


async def test_a_goal_loses_only_what_it_looked_up(mind, folders):
    memory = await remember(mind, FACT)
    task = Task("Look it up", "search_memory", {"query": "gym"}, state="done", result=FACT)
    goal = Goal((await ask(mind, "12 * 12")).reply.chat_id, "Pack", Budget(), state="paused", tasks=[task])
    await mind.workspace.goals.save(goal, task, FACT)
    await run(mind, "memory forget", id=memory)
    assert not files_holding(folders.home, "marzipan")
    assert [goal.tasks[0].text for goal in await mind.workspace.goals.all()] == ["Look it up"]


async def test_a_memory_of_the_first_release_is_forgotten_in_its_backup_too(folders):
    shutil.copytree(Path(__file__).parents[1] / "store" / "formats" / "8" / "home", folders.home)
    async with open_mind(folders) as mind:
        memory = next(memory for memory in await run(mind, "memory list") if "Biscuit" in memory["text"])
        assert len(files_holding(folders.home, "Biscuit")) == 2
        await run(mind, "memory forget", id=memory["id"], with_messages=True)
    assert not files_holding(folders.home, "Biscuit")
