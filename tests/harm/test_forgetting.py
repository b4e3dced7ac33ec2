"""Forgetting takes every copy of a fact, and nothing else."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from msgspec.structs import replace

from mindloft.core.widgets import DiffWidget
from mindloft.drives.workflows import Step, Workflow
from mindloft.store.backups import list_backups
from tests.support.helpers import ask, call, files_holding, run, visible

pytestmark = pytest.mark.usefixtures("encoders")


async def remember(mind, text, **more):
    return (await run(mind, "memory add", text=text, **more))["id"]


@pytest.mark.parametrize("word", ["Vegetarian", "Paid in full", "素食"])
async def test_a_workflow_that_uses_the_word_stays_in_backups_too(mind, folders, word):
    workflow = Workflow("Guests", (Step("answer", {"text": word}),))
    await mind.workspace.workflows.save(workflow)
    memory = await remember(mind, word)
    await mind.backups.make()
    await run(mind, "memory forget", id=memory, with_messages=True)
    assert await mind.workspace.workflows.all() == [workflow]
    with closing(sqlite3.connect(list_backups(folders.database)[0].path)) as backup:
        assert backup.execute("SELECT name FROM workflows").fetchall() == [("Guests",)]
        assert not backup.execute("SELECT text FROM memories").fetchall()


@pytest.mark.parametrize(
    ("fact", "recipe"),
    [
        ("I drink my coffee with milk", "Whisk two eggs with 300 ml of milk. Fry in butter."),
        ("I drink my coffee with milk", "You need:\n- Milk\n- Flour\nHeat the milk and add the coffee."),
        ("I live in York", "Glaze a York ham with honey and mustard."),
        ("Vegetarian", "Vegetarian lasagne needs lentils."),
    ],
)
async def test_a_recipe_that_shares_a_word_stays(mind, scripted, fact, recipe):
    told = await ask(mind, f"Remember that {fact}", "told")
    (memory,) = await run(mind, "memory list")
    await run(mind, "memory edit", id=memory["id"], pinned=True)
    scripted.script = [recipe]
    await ask(mind, "What shall I cook?", "cooking")
    assert fact in str(scripted.sent())
    await run(mind, "memory forget", id=memory["id"], with_messages=True)
    assert (await visible(mind, "cooking"))[1].text == recipe
    assert (await mind.messages.get(told.question.id)).text == "[forgotten]"


async def test_a_fact_that_was_told_twice_is_gone(mind, scripted, folders):
    await ask(mind, "Remember that my parrot says Xylophone", "first")
    await mind.backups.make()
    await ask(mind, "Remember that my parrot says xylophone.", "second")
    kept = await remember(mind, "My parrot is green")
    memory = next(found for found in await run(mind, "memory list") if found["id"] != kept)
    await run(mind, "memory forget", id=memory["id"], with_messages=True)
    assert [found["id"] for found in (await run(mind, "memory export"))["memories"]] == [kept]
    assert not files_holding(folders.home, "ylophone")


async def test_a_fact_in_a_diff_widget_is_gone(mind, scripted, folders):
    memory = await remember(mind, "My locker word is marzipan")
    reply = (await ask(mind, "Hello")).reply
    diff = DiffWidget.of("notes.txt", "Eggs\n", "Eggs\nMy locker word is marzipan\n")
    await mind.messages.update(replace(reply, widgets=(diff,)))
    await run(mind, "memory forget", id=memory, with_messages=True)
    assert "marzipan" not in json.dumps(await run(mind, "chats export"))
    assert "Eggs" in (await visible(mind))[1].widgets[0].diff
    assert not files_holding(folders.home, "marzipan")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
async def test_an_undo_copy_is_listed_as_remaining(mind, granted, encoding):
    memory = await remember(mind, "My locker word is marzipan")
    (granted / "notes.txt").write_text("Eggs\nMy locker word is marzipan\n", encoding)
    await call(mind, "delete_file", path=str(granted / "notes.txt"))
    assert "notes.txt" in json.dumps(await run(mind, "memory forget", id=memory, with_messages=True))


async def test_a_damaged_copy_is_listed_as_remaining(mind, folders):
    memory = await remember(mind, "My locker word is marzipan")
    shutil.copy(folders.database, folders.home / "damaged-20260101-120000.db")
    assert "damaged-20260101-120000.db" in json.dumps(await run(mind, "memory forget", id=memory))


@pytest.mark.parametrize(
    ("old", "new", "question"),
    [
        ("I live in Leeds", "I live in York now", "Where do I live?"),
        ("My phone number is 555 0100", "My phone number is 555 0199", "What is my phone number?"),
    ],
)
async def test_the_fact_that_was_replaced_is_offered_and_never_current_again(
    mind, scripted, old, new, question
):
    older = await remember(mind, old, at="2025-01-05")
    report = await run(mind, "memory forget", id=await remember(mind, new))
    await ask(mind, question, "asking")
    assert old not in str(scripted.sent())
    assert older in json.dumps(report)
    await run(mind, "memory edit", id=older, pinned=True)
    await ask(mind, question, "asking again")
    assert old not in str(scripted.sent())
