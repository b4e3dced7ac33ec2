import pytest

from mindloft.teams import faults
from mindloft.teams.records import Team
from tests.support.helpers import run, turn_request

NOTICE = 'Write a notice about a lost cat in at most 12 words. It must include "Biscuit".'
SHARPER, ORDER = "A short notice about the cat.", "Write the notice about the lost cat now."


@pytest.mark.parametrize(
    ("reply", "echo"),
    [
        ("Write the notice about the lost cat.", True),
        ("Lost: Biscuit, a ginger cat. Thanks for looking!", False),
    ],
)
def test_an_echo_is_told_by_its_words(reply, echo):
    assert faults.is_echo(reply, ORDER) == echo


@pytest.mark.parametrize(
    ("form", "good", "bad"),
    [
        (faults.Form("maximum", 3), "One two three", "One two three four"),
        (faults.Form("sentences", 2), "It is lost. Call us.", "It is lost."),
        (faults.Form("items", 2), "Names:\n- Ada\n- Bo", "Ada\nBo\nCy"),
        (faults.Form("include", quote="Biscuit"), "Lost: BISCUIT", "Lost: a cat"),
        (faults.Form("avoid", quote="cat"), "Lost: Biscuit", "Lost: a cat"),
    ],
)
def test_a_form_is_checked_by_code(form, good, bad):
    assert (form.problem(good), form.problem(bad)[:7]) == ("", "It must")


async def test_faults_and_failed_checks_are_sent_back_until_it_is_done(mind, scripted):
    scripted.script = [
        SHARPER,
        *("Here is the notice: lost cat.", "work", "I will get to it.", "maximum", "include", "promise"),
        *(ORDER, "order", "Lost: a ginger tom.", "work"),
        *(ORDER, "order", "Lost: Biscuit, a ginger tom.", "complete"),
    ]
    turn = await run(mind, "team run", text=NOTICE, form="pair")
    assert turn["status"] == "done"
    assert turn["answer"].endswith("Lost: Biscuit, a ginger tom.")
    said = [
        each["text"]
        for each in (await run(mind, "team show", id=turn["run"]))["messages"]
        if each["sender"] == "Monitor"
    ]
    assert said == [f"That was {each}, and does not count." for each in (faults.SWAPPED, faults.PROMISE)]


async def test_a_pause_holds_though_the_work_has_not_begun(mind, scripted):
    scripted.default = lambda _: SHARPER
    team = Team("Duo", "pair", ((await mind.agents.find()).id,), 2)
    started, turn = await mind.director.start(team, NOTICE, turn_request())
    mind.director.pause(started)
    await turn.wait()
    assert (started.goal.state, started.goal.spent.steps) == ("paused", 1)


async def test_endless_thanks_end_it(mind, scripted):
    thanks = "Thank you, great job!"
    scripted.script = [
        thanks,
        thanks,
        "thanks",
        thanks,
        "maximum",
        "include",
        "thanks",
        *[thanks, "thanks"] * 2,
    ]
    turn = await run(mind, "team run", text=NOTICE, form="pair")
    assert (turn["status"], turn["state"], "after 2 rounds" in turn["reason"]) == ("stopped", "failed", True)
    assert turn["reason"].count(faults.THANKS) == 4
    assert scripted.script == []


async def test_what_no_check_covers_is_left_to_the_user(mind, scripted):
    scripted.script = [SHARPER, ORDER, "order", "Whiskers gleam at dusk.", "complete"]
    assert (await run(mind, "team run", text="Write a poem about a cat.", form="pair"))[
        "status"
    ] == "needs_user"


async def test_work_on_files_needs_approval_and_is_checked(mind, scripted, granted):
    (granted / "a.txt").write_text("b\na\n")
    scripted.script = [
        SHARPER,
        't = read_file("a.txt")\ns = sort_lines(t)\nwrite_file("b.txt", s)',
    ]
    turn = await run(mind, "team run", text="Sort the lines of a.txt and save them as b.txt", form="pair")
    assert (turn["status"], (granted / "b.txt").exists()) == ("needs_user", False)
    assert (await run(mind, "team resume", id=turn["run"], allow="write_file"))["status"] == "done"
    assert [(granted / each).read_text() for each in ("a.txt", "b.txt")] == ["b\na\n", "a\nb\n"]


@pytest.mark.parametrize(("body", "status"), [("2 * n", "done"), ("n", "stopped")])
async def test_code_is_done_only_if_it_passes(mind, scripted, encoders, body, status):
    scripted.when_pressed = "order"
    scripted.default = lambda request: (
        ORDER if len(request["messages"]) == 1 else f"```python\ndef double(n):\n    return {body}\n```"
    )
    turn = await run(
        mind,
        "team run",
        text="Write a Python function double(n).\nassert double(2) == 4",
        form="pair",
        allow="*",
    )
    assert turn["status"] == status
