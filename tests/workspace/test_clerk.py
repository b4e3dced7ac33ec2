"""From everyday words to staged work: in goals and in chat, with approval and undo."""

import re

import pytest

from mindloft.core.calls import Invocation
from mindloft.core.prompts import opening
from mindloft.workspace.clerk import menus
from mindloft.workspace.clerk.checks import objections
from mindloft.workspace.routing.intents import Classifier
from tests.support.helpers import ask, run, turn_request, until
from tests.support.office import BUDGET, everything_in, paragraphs_of, rows_of, write_document, write_workbook

EDIT = 'rows changed: edit("budget.xlsx")'
ORGANISE = "files put in order: organise()"


@pytest.fixture
def office(granted, scripted, monkeypatch):
    async def for_the_desk(self, text):
        return frozenset({"desk"})

    monkeypatch.setattr(Classifier, "wishes", for_the_desk)
    write_workbook(granted / "budget.xlsx")
    (granted / "song.mp3").write_text("la")
    return granted


async def test_a_goal_is_shown_until_it_is_allowed_and_then_says_what_it_did(mind, scripted, office):
    script = [EDIT, 'delete_rows(["Item = Gym"])\nsort_sheet("Price", "ascending")\nsave_as("lean.xlsx")']
    scripted.script, before = list(script), everything_in(office)
    turn = await run(mind, "goal", text="drop the gym, cheapest first, save as lean.xlsx")
    assert (turn["state"], everything_in(office)) == ("paused", before)
    assert "--allow copy_file --allow delete_rows --allow sort_sheet" in turn["reason"]
    assert "-   Gym | 2 | 35" in turn["widgets"][0]["diff"]

    scripted.script = list(script)
    turn = await run(
        mind, "goal", text="drop the gym, cheapest first, save as lean.xlsx", allow="change_files"
    )
    assert (turn["state"], rows_of(office / "lean.xlsx")) == ("done", [BUDGET[0], BUDGET[3], BUDGET[1]])
    assert "I deleted 1 row in lean.xlsx." in turn["answer"]
    await run(mind, "tools call", name="undo_file_change")
    assert everything_in(office) == before


async def test_leave_to_move_files_covers_sorting_them_and_not_deleting_them(mind, scripted, office):
    scripted.script = [ORGANISE, "thrown away: delete", 'delete_files(["audio"])']
    assert (await run(mind, "goal", text="trash the music", allow="move_file"))["state"] == "paused"
    scripted.script = [ORGANISE, "put in order: sort", 'sort_files(["*"], "type")']
    assert (await run(mind, "goal", text="tidy this folder", allow="move_file"))["state"] == "done"
    assert (office / "Audio" / "song.mp3").exists()


async def test_no_model_picks_files_to_delete(mind, scripted, office):
    scripted.script, before = (
        [ORGANISE, "thrown away: delete", 'delete_files(["junk"])'] * 2,
        everything_in(office),
    )
    scripted.default = lambda _: "junk: yes"
    turn = await run(mind, "goal", text="Clear out the junk", allow="*")
    assert (turn["status"], "no file" in turn["reason"], everything_in(office)) == ("stopped", True, before)


async def test_a_call_that_fails_is_written_again_with_the_reason(mind, scripted, office):
    scripted.script = [EDIT, 'delete_rows(["Item = Pool"])', EDIT, 'delete_rows(["Item = Gym"])']
    turn = await ask(mind, "take the fitness thing out", allow=["*"])
    assert "It holds: Rent, Gym" in scripted.sent()[-1][1]
    assert (turn.reply.text.strip(), len(rows_of(office / "budget.xlsx"))) == (
        "I deleted 1 row in budget.xlsx.",
        3,
    )


async def test_a_figure_that_nobody_gave_is_not_called_done(mind, scripted, office):
    scripted.script = [EDIT, *['set_cells(["Item = Rent"], "Price", "1045")'] * 2]
    turn = await run(mind, "goal", text="rent is up 10 percent", allow="*")
    assert (turn["state"], "does not give 1045" in turn["reason"]) == ("confirming", True)


async def test_what_is_applied_is_what_was_shown(mind, scripted, office):
    scripted.script = [ORGANISE, "put in order: sort", 'sort_files(["*"], "type")']
    turn = await mind.stream.send("tidy this up", turn_request(can_ask=True), "test")
    (approval,) = await until(lambda: turn.waiting)
    assert approval.preview.split("\n") == [
        "Sorted 2 files into Audio, Spreadsheets.",
        *("+ Audio/", "+   song.mp3", "+ Spreadsheets/", "+   budget.xlsx", "- budget.xlsx", "- song.mp3"),
    ]
    (office / "later.mp3").write_text("new")
    turn.decide(approval.id, "once")
    await turn.wait()
    assert sorted(path.name for path in office.iterdir()) == ["Audio", "Spreadsheets", "later.mp3"]


async def test_a_file_that_changes_while_the_user_decides_stops_all_of_it(mind, scripted, office):
    scripted.script = [ORGANISE, "put in order: sort", 'sort_files(["*"], "type")']
    turn = await mind.stream.send("tidy this up", turn_request(can_ask=True), "test")
    (approval,) = await until(lambda: turn.waiting)
    (office / "song.mp3").write_text("another")
    before = everything_in(office)
    turn.decide(approval.id, "once")
    assert "has changed since" in (await turn.wait()).text
    assert everything_in(office) == before


async def test_paragraphs_keep_the_numbers_that_the_model_saw(mind, scripted, office):
    path = write_document(office / "a.docx", "One", "Two", "Three")
    lines = [
        'delete_paragraph("1")',
        'add_paragraph("x", "2")',
        'add_paragraph("y", "2")',
        'delete_paragraph("2")',
    ]
    scripted.script = ['text changed: edit("a.docx")', "\n".join(lines)]
    await ask(mind, "rework the document", allow=["*"])
    assert paragraphs_of(path) == ["x", "y", "Three"]


@pytest.mark.slow
async def test_a_question_goes_to_the_table_engine_and_nothing_is_stored(mind, scripted, office):
    scripted.script = ['an answer: question("budget.xlsx")', "SELECT sum(price) FROM t"]
    turn = await run(mind, "goal", text="what do the prices come to")
    assert (turn["state"], "1,045" in turn["answer"], await run(mind, "docs list")) == ("done", True, [])


def test_no_grammar_lets_every_file_be_deleted_or_deleting_be_added_on():
    pattern = menus.organising("delete").pattern
    assert re.fullmatch(pattern, 'delete_files(["*", "before:2020"])')
    assert not re.fullmatch(pattern, 'delete_files(["*"])')
    assert not re.fullmatch(menus.JOBS, "copies go: remove duplicates, delete")


@pytest.mark.parametrize(
    "entry", ["sort", "topic", "move", "copy", "rename", "replace", "duplicates", "merge", "delete"]
)
def test_each_example_is_one_that_its_grammar_allows(entry):
    menu = menus.organising(entry)
    for written in (turn.text for turn in opening(f"desk.{entry}")[2::2]):
        assert re.fullmatch(menu.pattern, written), written
        assert len(menu.read(written)) == len(written.splitlines())


def test_files_are_picked_only_by_the_requests_words_or_a_kind():
    call = Invocation("move_file", {"path": ["receipts", "pictures", "png"], "to": "Old"})
    assert objections("put the reciepts and snaps away", [call], "") == [
        "The request does not speak of “png”."
    ]
