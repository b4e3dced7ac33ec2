import asyncio
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindloft.foundation.library import ServerForm
from mindloft.mind import open_mind
from mindloft.teams.hierarchy import organising
from mindloft.teams.records import Team
from tests.support.helpers import files_holding, refusal, run, turn_request, write_pdf
from tests.support.office import rows_of
from tests.support.servers import FakeOpenAI, serving

TASK = "Go through this folder and list every deadline"


def judge(request):
    text = request["messages"][-1]["content"]
    if text == TASK:
        return 'find("Is it a deadline?", ["The form is due on 3 May.", "Pay by Friday."])'
    return "yes" if "due" in text else "no"


@pytest.fixture
def papers(tmp_path, server, encoders):
    server.default = judge
    (folder := tmp_path / "papers").mkdir()
    for number in range(1, 11):
        (folder / f"{number:02}.txt").write_text(
            f"We met on 1 May. Form {number} is due on {number} June. Tea was served."
        )
    return folder


@pytest.mark.slow
async def test_every_file_is_covered_and_every_finding_cited(mind, scripted, papers):
    write_pdf(papers / "lease.pdf", ["Nothing here."], ["The *rent* is due by Friday."])
    (papers / "broken.docx").write_bytes(b"\0\1")
    (papers / "old.txt").write_text(
        "Caf\xe9 rules, as agreed by all of us, say that the fee is due\r\non 3 July.", "cp1252"
    )
    turn = await run(mind, "team run", text=TASK, folder=str(papers))
    quotes = {each["file"]: (each["page"], each["quote"]) for each in turn["sources"]}
    assert (turn["status"], len(turn["sources"]), quotes["lease.pdf"]) == (
        "done",
        12,
        (2, "The *rent* is due by Friday."),
    )
    assert quotes["old.txt"][1].startswith("Café rules")
    assert "12 of 13 files" in turn["answer"]
    assert "Not read: broken" in turn["answer"]

    manager, *others = turn["members"]
    assert {each["boss"] for each in others} > {manager["name"]}
    said = (await run(mind, "team show", id=turn["run"]))["messages"]
    orders = [each for each in said if each["text"].startswith("Read:")]
    assert orders
    assert all(each["sender"] != manager["name"] for each in orders)
    assert len(await mind.chats.all()) == 1


async def test_a_run_is_paused_survives_a_restart_and_heeds_the_user(folders, server, papers):
    async with open_mind(folders) as mind:
        await mind.library.add_server(ServerForm(server.url))
        team = Team("Clerks", "hierarchy", ((await mind.agents.find()).id,), 2, (str(papers),))
        mind.director.teams.changed.listen(mind.director.pause)
        started, turn = await mind.director.start(team, TASK, turn_request())
        assert "2 of 10 files" in (await turn.wait()).text
    async with open_mind(folders) as mind:
        await run(mind, "team say", id=started.id, text="Only those of this year.")
        done = await run(mind, "team resume", id=started.id)
        assert (done["status"], len(done["sources"])) == ("done", 10)
        assert str(server.requests).count("Form 1 is due") == 1
        assert "Only those of this year." in server.sent()[-1][1]
        await mind.delete_chat(done["chat"])
        assert (await run(mind, "team list"), files_holding(folders.home, "Form 3 is due")) == ([], [])


async def test_the_budget_stops_it_with_what_was_found(mind, scripted, papers):
    turn = await run(mind, "team run", text=TASK, folder=str(papers), agents=1, max_tokens=5000)
    assert (turn["status"], turn["reason"]) == ("stopped", "It reached its limit of 5,000 tokens.")
    assert 0 < len(turn["sources"]) < 10
    assert "Not reached" in turn["answer"]


@pytest.mark.slow
async def test_calls_spread_over_the_pool_and_a_failing_server_is_left_out(mind, scripted, papers):
    with serving(FakeOpenAI()) as other:
        other.default, other.models = judge, [{"id": "second"}]
        await mind.library.add_server(ServerForm(other.url))
        await mind.pool.assign("reply", next(each for each in mind.pool.models() if each.name == "scripted"))
        assert len((await run(mind, "team run", text=TASK, folder=str(papers)))["sources"]) == 10
        assert min(len(other.requests), len(scripted.requests)) > 3
        other.key = "changed"
        assert (
            len((await asyncio.wait_for(run(mind, "team run", text=TASK, folder=str(papers)), 30))["sources"])
            == 10
        )


async def test_bad_input(mind, scripted, tmp_path):
    (empty := tmp_path / "empty").mkdir()
    assert "needs a folder" in await refusal(mind, "team run", text=TASK)
    assert "has 0" in await refusal(mind, "team run", text=TASK, folder=str(empty))
    assert "1 to 8 members" in await refusal(mind, "team run", text=TASK, agents=9)
    assert "between 1 and" in await refusal(mind, "team run", text=" ")


@pytest.mark.slow
async def test_a_long_folder_has_only_its_nearest_sentences_judged(mind, scripted, papers):
    for number in range(40):
        (papers / f"chat {number}.txt").write_text(f"The cat slept in box {number}. We had {number} buns.")
    turn = await run(mind, "team run", text=TASK, folder=str(papers))
    assert len(turn["sources"]) == 10
    assert str(scripted.requests).count("The cat slept") < 30


def reading(request):
    text = request["messages"][-1]["content"]
    if form := re.search(r"Form (\d+)", text):
        return f"form: {form[1]}\nsender: Nobody"
    return 'table(["form", "sender"], "forms.xlsx")'


@pytest.mark.slow
async def test_a_table_waits_for_leave_and_is_saved_without_reading_again(mind, scripted, papers):
    scripted.default = reading
    turn = await run(mind, "team run", text="make a spreadsheet: form, sender", folder=str(papers))
    assert (turn["state"], turn["widgets"][0]["rows"][1]) == ("paused", ["2", "Nobody (?)", "02.txt"])
    assert not (papers / "forms.xlsx").exists()
    asked = len(scripted.requests)
    done = await run(mind, "team resume", id=turn["run"], allow="write_file")
    assert (done["state"], len(scripted.requests)) == ("done", asked)
    assert rows_of(papers / "forms.xlsx")[:2] == [["form", "sender", "File"], [1, "Nobody", "01.txt"]]


@pytest.mark.slow
async def test_a_goal_has_a_team_make_the_table(mind, scripted, papers):
    scripted.script, scripted.default = ["a table: read_every_file()"], reading
    turn = await run(mind, "goal", text="put these in a spreadsheet", folder=str(papers), allow="*")
    assert (turn["state"], len(rows_of(papers / "forms.xlsx"))) == ("done", 11)
    assert "10 of 10 files" in turn["answer"]


@given(st.lists(st.integers(0, 50), min_size=1, max_size=8), st.integers(1, 8))
def test_a_plan_gives_everyone_a_group_and_every_open_part_an_owner(amounts, size):
    work, members = (
        {f"part {n}": each for n, each in enumerate(amounts)},
        [f"member {n}" for n in range(size)],
    )
    groups = organising.plan(work, members)
    assert [each for group in groups for each in group.members] == members * any(amounts)
    assert [each for group in groups for each in group.parts] == [name for name, left in work.items() if left]
    assert all(group.share(each) for group in groups for each in group.members)


def test_groups_dissolve_and_grow_as_the_work_changes():
    members = list("abcd")
    old = organising.plan({"east": 5, "west": 5}, members)
    old[0].role, old[1].role = "Easterners", "Westerners"
    assert organising.criticise(old, work := {"east": 0, "west": 5}) == "A group has nothing left to do."
    assert organising.changes(old, organising.plan(work, members)) == [
        "Easterners is dissolved.",
        "Westerners grows to 4.",
    ]
