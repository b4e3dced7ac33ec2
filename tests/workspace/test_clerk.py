"""From everyday words to staged work: in goals and in chat, with approval and undo."""

import os
import random
import re

import pytest

from mindloft.core.prompts import opening
from mindloft.workspace.clerk import job_menus
from mindloft.workspace.routing.intents import Classifier
from tests.support.helpers import ask, run, turn_request, until
from tests.support.office import BUDGET, everything_in, paragraphs_of, rows_of, write_document, write_workbook

EDIT = 'rows changed: edit("budget.xlsx")'
ORGANISE = "files put in order: organise()"
NO_EXCEPTION = "no_exception()"
TIDY = (ORGANISE, "put in order: sort", NO_EXCEPTION, 'sort_files(["*"], "type")')
DELETE = (ORGANISE, "thrown away: delete", NO_EXCEPTION)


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
    scripted.script = [*DELETE, 'delete_files(["music"])', "no", "yes", "audio"]
    assert (await run(mind, "goal", text="trash the music", allow="move_file"))["state"] == "paused"
    scripted.script = list(TIDY)
    assert (await run(mind, "goal", text="tidy this folder", allow="move_file"))["state"] == "done"
    assert (office / "Audio" / "song.mp3").exists()


async def test_no_model_picks_files_to_delete(mind, scripted, office):
    scripted.script = [*DELETE, 'delete_files(["junk"])', "no", "yes", "some files"] * 2
    scripted.default, before = lambda _: "yes", everything_in(office)
    turn = await run(mind, "goal", text="Clear out the junk", allow="*")
    assert (turn["status"], everything_in(office)) == ("stopped", before)
    assert "There is no file" in turn["tasks"][0]["result"]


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
    scripted.script = list(TIDY)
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
    scripted.script = list(TIDY)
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


async def test_only_files_that_the_model_confirms_are_deleted(mind, scripted, office):
    scripted.script = [*DELETE, 'delete_files(["song", "budget"])', "no", "yes", "no", "some files"]
    await run(mind, "goal", text="bin the song, I still need the budget", allow="*")
    assert list(everything_in(office)) == ["budget.xlsx"]


@pytest.mark.parametrize(
    "answers", [['delete_files(["*"])', "no"], ['delete_files(["lot"])', "no", "yes", "everything"]]
)
async def test_every_file_is_never_deleted(mind, scripted, office, answers):
    scripted.script, before = [*DELETE, *answers], everything_in(office)
    turn = await run(mind, "goal", text="bin the whole lot", allow="*")
    assert ("Say which files" in turn["reason"], everything_in(office)) == (True, before)


async def test_an_age_and_an_exception_narrow_a_move(mind, scripted, office):
    (office / "will.txt").write_text("mine")
    for name in ("will.txt", "song.mp3"):
        os.utime(office / name, (1e9, 1e9))
    scripted.script = [
        *(ORGANISE, "old ones away: move", 'leave_alone(["my will", "the rest"])', 'move_file(["*"], "Old")'),
        *("yes", '"before 2020": before 2020', "some files", "everything"),
        *("no", "a will", "yes"),
    ]
    await run(mind, "goal", text="all from before 2020 to Old but not my will, leave the rest", allow="*")
    assert sorted(everything_in(office)) == ["Old", "Old/song.mp3", "budget.xlsx", "will.txt"]


def test_deleting_is_never_added_to_another_job():
    assert re.fullmatch(job_menus.JOBS, "one goes, one is kept twice: delete, copy")
    assert not re.fullmatch(job_menus.JOBS, "copies go: duplicates, delete")


@pytest.mark.parametrize(
    "entry", ["sort", "topic", "move", "copy", "rename", "replace", "duplicates", "merge", "delete", "except"]
)
def test_each_example_is_one_that_its_grammar_allows(entry):
    turns = [turn.text for turn in opening(f"desk.{entry}")]
    for asked, written in zip(turns[1::2], turns[2::2], strict=True):
        request = asked.rpartition("Request: ")[2]
        menu = job_menus.exceptions(request) if entry == "except" else job_menus.organising(entry, request)
        assert re.fullmatch(menu.pattern, written), written
        assert len(menu.read(written)) == len(written.splitlines())


def test_files_are_pointed_at_only_by_a_run_of_the_requests_words():
    chance = random.Random(22)
    for _ in range(200):
        words = chance.sample(["a.b", "Ünï", "x(2)", "it's", "7", "Z_9", "r&d", "猫", "to", "my"], 6)
        pattern = job_menus.spans(f'"{" ".join(words[:4])}", ({" ".join(words[4:])})\\', 3)
        start = chance.randrange(4)
        assert re.fullmatch(pattern, " ".join(words[start : chance.randint(start + 1, min(start + 3, 4))]))
        for other in (words[:4], words[3:5], [words[0], words[2]], ["png"]):
            assert not re.fullmatch(pattern, " ".join(other))


async def test_the_destination_is_no_exception(mind, scripted, office):
    os.utime(office / "song.mp3", (1_593_500_000,) * 2)
    scripted.script = [
        *(ORGANISE, "put away: move", 'leave_alone(["Songs"])', 'move_file(["*"], "Songs")'),
        *("yes", '"2020 or older": until 2020'),
    ]
    await run(mind, "goal", text="whatever is 2020 or older goes in Songs", allow="*")
    assert sorted(everything_in(office)) == ["Songs", "Songs/song.mp3", "budget.xlsx"]


async def test_a_formula_that_only_aims_at_the_figure_given_is_written_again(mind, scripted, office):
    aiming, plain = (f'set_cells(["Item = Rent"], "Price", "{value}")' for value in ("=[Price] - 3", "35"))
    scripted.script = [EDIT, aiming, plain]
    await run(mind, "goal", text="make the rent 35", allow="*")
    assert rows_of(office / "budget.xlsx")[1][2] == 35


async def test_no_other_file_is_edited_when_numbered_ones_are_spoken_of(mind, scripted, office):
    (office / "song.mp3").rename(office / "song01.mp3")
    before = (office / "budget.xlsx").read_bytes()
    renaming = ("new names: rename", NO_EXCEPTION, 'rename_files(["songs"], "", "Live <name>")', "some files")
    scripted.script = [EDIT, ORGANISE, *renaming]
    await run(mind, "goal", text="put Live at the front of the songs", allow="*")
    assert everything_in(office) == {"budget.xlsx": before, "Live song01.mp3": b"la"}
