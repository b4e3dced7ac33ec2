import asyncio
from contextlib import suppress
from dataclasses import replace as changed

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from mindloft.agents.agent import Agent
from mindloft.core.errors import InputError
from mindloft.core.tools import Result, Tool
from mindloft.mind import open_mind
from mindloft.specialists.builtin import lines, rows
from mindloft.workspace.plans import language
from mindloft.workspace.plans.planning import OWN_FUNCTIONS, _primer
from mindloft.workspace.request import Order
from tests.support.helpers import ask, files_holding, run, turn_request, until
from tests.support.servers import HOLD

SPENDING = "date,category,amount\n2026-01-03,food,12.50\n2026-01-09,travel,40\n2026-02-11,food,7.25\n"
GOAL = "Add up the food in spending.csv and write the total to food.txt"
READ = 'all = read_file("spending.csv")\n'
FOOD = 'food = filter_rows(all, "category", "==", "food")\n'
WRITE = 'sum = total(food, "amount")\nwrite_file("food.txt", sum)'
PLAN = READ + FOOD + WRITE


@pytest.fixture
def work(granted):
    (granted / "spending.csv").write_text(SPENDING)
    (granted / "notes.txt").write_text("The door code is 4471.\nRent is 900.\n")
    return granted


async def pursue(mind, server, text, *plans, **options):
    server.script, server.default = list(plans), lambda _: plans[-1]
    return await run(mind, "goal", text=text, **{"allow": "*"} | options)


def verdicts(turn):
    return [each["verdict"] for each in turn["rulings"]]


async def test_a_goal_is_done_on_evidence_with_a_ruling_for_every_step(mind, scripted, work):
    turn = await pursue(mind, scripted, GOAL, PLAN)
    assert (turn["status"], turn["steps"], (work / "food.txt").read_text()) == ("done", 4, "19.75")
    assert verdicts(turn) == ["go on", *["next sub-task"] * 3, "go on", "stop"]
    checks = [(each["kind"], each["passed"]) for each in turn["tasks"][-1]["checks"]]
    assert checks == [("file exists", True), ("contains", True), ("value came from a tool", True)]
    assert all(each["reason"] for each in turn["tasks"])


@pytest.mark.parametrize(
    ("text", "plan", "criticism"),
    [
        (GOAL, READ + 'sum = total(all, "amount")\nwrite_file("food.txt", sum)', "“food”"),
        (GOAL, 'write_file("food.txt", "19.75")', "must come from a function"),
        (GOAL, PLAN + '\ndelete_file("notes.txt")', "does not speak of notes.txt"),
        (GOAL, PLAN.replace("total(", "average("), "needs total"),
        (GOAL, PLAN.replace("food.txt", "out.txt"), "names food.txt"),
        (GOAL, "I would add them up.", "not one call"),
        (
            GOAL + ", then delete notes.txt. Don't change notes.txt",
            PLAN + '\ndelete_file("notes.txt")',
            "leave notes.txt",
        ),
        (
            "Remove the Rent line from notes.txt and save the count of lines in n.txt",
            'write_file("n.txt", count_lines(drop_lines(read_file("notes.txt"), "Rent")))',
            "never writes it there",
        ),
        (
            "Remove the lines of notes.txt that start with 'R'",
            'write_file("notes.txt", drop_lines(read_file("notes.txt"), "R"))',
            'needs "start"',
        ),
        (
            "Add 'Bins' to notes.txt, and sort it",
            'n = read_file("notes.txt")\nappend_file("notes.txt", "Bins")\n'
            'write_file("notes.txt", sort_lines(n))',
            "read before notes.txt was added to",
        ),
        (
            "Back up notes.txt as old.txt, and add 'Bins' to it",
            'append_file("notes.txt", "Bins")\ncopy_file("notes.txt", "old.txt")',
            "changed before it is copied",
        ),
        (
            "Count what is in notes.txt into n.txt",
            'write_file("n.txt", count_rows(read_file("notes.txt")))',
            "has no header",
        ),
    ],
)
@pytest.mark.slow
async def test_a_plan_that_does_not_fit_the_goal_is_criticised_and_never_run(
    mind, scripted, work, text, plan, criticism
):
    turn = await pursue(mind, scripted, text, plan)
    assert (turn["status"], turn["steps"]) == ("needs_user", 0)
    assert criticism in turn["reason"]
    assert criticism in scripted.sent()[-1][1]
    assert sorted(each.name for each in work.iterdir()) == ["notes.txt", "spending.csv"]


@pytest.mark.parametrize(
    ("text", "plan", "reason"),
    [
        ("Copy gone.txt to a.txt", 'copy_file("gone.txt", "a.txt")', "no file “gone.txt”"),
        (
            "Sum the tax column of spending.csv into t.txt",
            READ + 'write_file("t.txt", total(all, "amount"))',
            "no column “tax”",
        ),
        ("Fax notes.txt to Bo", 'cannot("I cannot fax.")', "cannot fax"),
    ],
)
async def test_an_impossible_goal_ends_at_once_with_its_reason(mind, scripted, work, text, plan, reason):
    turn = await pursue(mind, scripted, text, plan)
    missing = reason.startswith("no ")  # The user may be able to name another.
    assert (turn["state"], turn["steps"], len(scripted.requests)) == ("asking" if missing else "failed", 0, 1)
    assert reason in turn["answer"]
    assert ("This goal failed" in turn["answer"]) != missing


STAFF = "name,qty,minutes,item\nIda Moss,3,30,pen\nJon Abel,1,90,ink\nIda Moss,2,60,pen\n"
NAMES = 'write_file("out.txt", get_columns(read_file("staff.csv"), ["name"]))'
MINUTES = 'write_file("out.txt", total(read_file("staff.csv"), "minutes"))'


@pytest.mark.parametrize(
    ("text", "plan", "words"),
    [
        ("Write the names in staff.csv to out.txt", NAMES, ""),
        ("Write the total minutes in staff.csv to out.txt", MINUTES, ""),
        ("Write the surnames in staff.csv to out.txt", NAMES, "surnames"),
        ("Write the names in staff.csv to out.txt, separated by commas", NAMES, "separated by commas"),
        ("Write the names in staff.csv to out.txt, each followed by a colon", NAMES, "colon"),
        ("Write the total minutes in staff.csv to out.txt, in hours", MINUTES, "hours"),
        ("Add Bins to the top of notes.txt", 'append_file("notes.txt", "Bins")', "to the top of"),
        ("Copy notes.txt to out.txt unless it is short", 'copy_file("notes.txt", "out.txt")', "unless"),
    ],
)
@pytest.mark.slow
async def test_words_that_the_plan_may_not_heed_are_left_for_the_user_to_check(
    mind, scripted, work, text, plan, words
):
    (work / "staff.csv").write_text(STAFF)
    turn = await pursue(mind, scripted, text, plan)
    assert turn["state"] == ("confirming" if words else "done")
    assert (f"“{words}”" in turn["reason"]) == bool(words)


async def test_whole_rows_in_place_of_the_column_asked_for_get_a_hint(mind, scripted, work):
    text = "List the dates of the food in spending.csv in days.txt"
    whole = READ + FOOD + 'write_file("days.txt", food)'
    right = READ + FOOD + 'days = get_columns(food, ["date"])\nwrite_file("days.txt", days)'
    turn = await pursue(mind, scripted, text, whole, right)
    assert 'get_columns(rows, ["date"])' in scripted.sent()[-1][1]
    assert (turn["state"], (work / "days.txt").read_text().split()) == ("done", ["2026-01-03", "2026-02-11"])


async def test_a_last_try_that_reaches_for_an_unasked_function_is_left_to_check(mind, scripted, work):
    rounded = READ + FOOD + 'sum = total(food, "amount")\nwrite_file("food.txt", round_number(sum, 0))'
    turn = await pursue(mind, scripted, GOAL, "No plan.", "Still no plan.", rounded)
    assert (turn["state"], "cannot tell that the goal asks" in turn["reason"]) == ("confirming", True)


@pytest.mark.parametrize(("asked", "state"), [("pens were ordered", "proposed"), ("pen rows are", "done")])
async def test_things_are_counted_by_their_quantity(mind, scripted, work, asked, state):
    (work / "staff.csv").write_text(STAFF)
    plan = 'write_file("n.txt", count_rows(filter_rows(read_file("staff.csv"), "item", "==", "pen")))'
    turn = await pursue(mind, scripted, f"How many {asked} in staff.csv? Put it in n.txt", plan)
    assert (turn["state"], "the total of “qty”" in turn["reason"]) == (state, state != "done")


async def test_the_numbers_of_a_plain_list_are_compared(mind, scripted, work):
    (work / "cm.txt").write_text("172\n170\n181\n95\n")
    plan = 'some = filter_rows("cm.txt", "", ">", "170")\nwrite_file("a.txt", some)\n'
    plan += 'write_file("n.txt", count_lines(some))'
    text = "Write the numbers in cm.txt that are above 170 to a.txt, and how many there are to n.txt"
    assert (await pursue(mind, scripted, text, plan))["status"] == "done"
    assert ((work / "a.txt").read_text(), (work / "n.txt").read_text()) == ("172\n181\n", "2")


async def test_a_plan_can_say_where_in_a_line_to_look(mind, scripted, work):
    plan = 'write_file("notes.txt", drop_lines(read_file("notes.txt"), "r", "start"))'
    turn = await pursue(mind, scripted, "Remove the lines of notes.txt that start with 'r'", plan)
    assert (turn["status"], (work / "notes.txt").read_text()) == ("done", "The door code is 4471.\n")


@pytest.mark.parametrize(
    ("working", "written"),
    [
        ('t = add_column(due, "cost", "price * qty")\nsum = total(t, "cost")', "32"),
        ('sum = total(due, "price")', None),
        ('a = total(due, "price")\nb = total(due, "qty")\nsum = calculator(f"{a} * {b}")', None),
    ],
)
async def test_columns_are_multiplied_row_by_row(mind, scripted, work, working, written):
    (work / "orders.csv").write_text("item,price,qty,state\npen,2,10,due\nink,5,2,paid\npad,3,4,due\n")
    plan = 'all = read_file("orders.csv")\ndue = filter_rows(all, "state", "==", "due")\n'
    text = "Multiply price by qty for what is due in orders.csv, and write the total to due.txt"
    turn = await pursue(mind, scripted, text, f'{plan}{working}\nwrite_file("due.txt", sum)')
    path = work / "due.txt"
    assert (path.read_text() if path.exists() else None) == written
    assert turn["status"] == ("done" if written else "needs_user")


async def test_a_filter_that_leaves_no_row_is_not_written_back(mind, scripted, work):
    (work / "spending.csv").write_text(table := f"Spending\n\n{SPENDING}Total,,59.75\n")
    plan = READ + 'write_file("spending.csv", filter_rows(all, "amount", ">", "50"))'
    turn = await pursue(mind, scripted, "Keep the rows of spending.csv whose amount is over 50", plan)
    assert "found nothing" in turn["reason"]
    assert (work / "spending.csv").read_text() == table


async def test_a_surprise_is_criticised_and_the_same_one_twice_ends_it(mind, scripted, work):
    empty = PLAN.replace('"category", "==", "food"', '"date", "contains", "food"')
    assert (await pursue(mind, scripted, GOAL, empty, PLAN))["status"] == "done"
    assert "found nothing" in scripted.sent()[-1][1]
    turn = await pursue(mind, scripted, GOAL, empty)
    assert (turn["state"], verdicts(turn)[-2:]) == ("failed", ["replan", "stop"])


@pytest.mark.parametrize(
    ("answer", "status"), [("4471", "done"), ("900", "needs_user"), ("1234", "needs_user")]
)
async def test_a_fact_from_the_model_must_stand_in_the_right_sentence(mind, scripted, work, answer, status):
    plan = 'n = read_file("notes.txt")\nwrite_file("code.txt", ask_model(n, "What is the door code?"))'
    turn = await pursue(
        mind, scripted, "Find the door code in notes.txt and save it in code.txt", plan, answer
    )
    assert (turn["status"], (work / "code.txt").exists()) == (status, status == "done")


@pytest.mark.parametrize(("said", "state"), [("yes", "done"), ("no", "failed")])
async def test_where_no_check_applies_the_user_confirms(mind, scripted, work, said, state):
    plan = 'n = read_file("notes.txt")\nwrite_file("s.txt", ask_model(n, "Summarise this."))'
    turn = await pursue(mind, scripted, "Summarise notes.txt into s.txt", plan, "A code and the rent.")
    assert (turn["status"], turn["state"]) == ("needs_user", "confirming")
    assert (await run(mind, "goals resume", id=turn["goal"], text=said))["state"] == state


@pytest.mark.parametrize(("body", "status"), [("n * 2", "done"), ("n", "stopped")])
async def test_code_is_held_to_the_goals_asserts(mind, scripted, work, body, status):
    plan = f'write_file("twice.py", "def twice(n):\\n    return {body}")'
    turn = await pursue(mind, scripted, "Write twice.py so that `assert twice(2) == 4`", plan)
    assert (turn["status"], turn["rulings"][1]["verdict"]) == (
        status,
        "go on" if status == "done" else "replan",
    )


async def test_an_unclear_goal_is_asked_about_and_the_answer_joins_it(mind, scripted, work):
    turn = await pursue(mind, scripted, "Do it", PLAN)
    assert (turn["state"], scripted.requests) == ("asking", [])
    assert (await run(mind, "goals resume", id=turn["goal"], text=GOAL, allow="*"))["status"] == "done"


async def test_a_call_that_is_not_allowed_waits_and_the_goal_goes_on_after_a_restart(
    folders, server, tmp_path
):
    (work := tmp_path / "Work").mkdir()
    (work / "spending.csv").write_text(SPENDING)
    async with open_mind(folders) as mind:
        await run(mind, "models add", source=server.url)
        turn = await pursue(mind, server, GOAL, PLAN, allow=[], folder=str(work))
        assert (turn["status"], (work / "food.txt").exists()) == ("needs_user", False)
    async with open_mind(folders) as mind:
        turn = await run(mind, "goals resume", id=turn["goal"], allow="write_*")
    assert (turn["status"], [each["tool"] for each in turn["calls"]]) == ("done", ["write_file"])
    assert len(server.requests) == 1


async def test_a_new_plan_never_repeats_a_finished_side_effect(mind, scripted, work):
    append = 'append_file("notes.txt", "checked")\n'
    empty = PLAN.replace('"category", "==", "food"', '"date", "contains", "food"')
    turn = await pursue(
        mind, scripted, f"Append 'checked' to notes.txt. {GOAL}", append + empty, append + PLAN
    )
    assert (turn["status"], (work / "notes.txt").read_text().count("checked")) == ("done", 1)


async def test_a_side_effect_that_was_cut_off_is_left_to_the_user(mind, scripted, work):
    rung = []

    async def ring(arguments, context):
        rung.append(1)
        await asyncio.sleep(60)
        return Result("Rung.")

    mind.workshop.toolbox.built_in.append(
        Tool("ring_bell", "Ring.", {"type": "object"}, ring, "bells", "run")
    )
    scripted.script = ["ring_bell()"]
    turn = await mind.stream.send("Ring the bell", changed(turn_request(allow=["*"]), order=Order()), "test")
    await until(lambda: rung)
    await mind.stream.stop(None)
    assert "cannot tell if it happened" in turn.reply.text
    assert "not checked" in (await ask(mind, "It was done")).reply.text
    assert rung == [1]


@pytest.mark.parametrize(
    ("limit", "words"), [("steps", "2 steps"), ("tokens", "1,000 tokens"), ("seconds", "time limit")]
)
async def test_each_limit_stops_it(mind, scripted, work, limit, words):
    await mind.agents.save(
        replace(await mind.agents.find(), most_tokens=1000 if limit == "tokens" else 50_000)
    )
    if limit == "seconds":
        mind.workspace.goals.changed.listen(lambda goal: setattr(goal.limits, "seconds", 0.2))
    turn = await pursue(mind, scripted, GOAL, [HOLD] if limit != "steps" else PLAN, max_steps=2)
    assert (turn["status"], turn["state"], (work / "food.txt").exists()) == ("stopped", "stopped", False)
    assert words in turn["reason"]


async def test_the_user_steps_through_a_plan_and_adds_a_task(mind, scripted, work):
    turn = await pursue(
        mind, scripted, GOAL, PLAN, 'copy_file("food.txt", "copy.txt")', plan_only=True, chat="test"
    )
    assert (turn["state"], turn["steps"]) == ("proposed", 0)
    assert "I will check that food.txt exists" in turn["answer"]
    assert (await run(mind, "goals resume", id=turn["goal"], text="step"))["steps"] == 1
    goal = await mind.workspace.goals.latest(turn["chat"])
    goal.move_task(goal.tasks[2], -1)
    goal.add_task("Copy food.txt to copy.txt")
    with pytest.raises(InputError):
        goal.remove_task(goal.tasks[0])
    await mind.workspace.goals.save(goal)
    assert (await ask(mind, "2+2")).reply.route == "tool"
    assert "Done" in (await ask(mind, "Carry on")).reply.text
    assert (work / "copy.txt").read_text() == "19.75"


async def test_a_learned_goal_runs_again_with_no_model(mind, scripted, work):
    await pursue(mind, scripted, GOAL, PLAN, learn=True)
    (work / "spending.csv").write_text(SPENDING + "2026-03-01,food,1\n")
    (workflow,) = await run(mind, "workflows list")
    turn = await run(mind, "workflows run", name=workflow["name"], allow="*")
    assert (turn["status"], turn["usage"]["model_calls"], (work / "food.txt").read_text()) == (
        "done",
        0,
        "20.75",
    )


async def test_deleting_the_chat_erases_its_goal(mind, scripted, work, folders):
    turn = await pursue(mind, scripted, GOAL, PLAN, allow=[])
    await mind.delete_chat(turn["chat"])
    assert not files_holding(folders.home, "travel")


async def test_a_real_model_is_held_to_the_language_and_reads_the_opening_once(mind, real, work, folders):
    await mind.agents.save(replace(await mind.agents.find(), most_tokens=4000))
    first = await run(mind, "goal", text=GOAL, plan_only=True)
    await mind.residents.unload()
    second = await run(mind, "goal", text=GOAL, plan_only=True)
    assert first["usage"]["evaluated_tokens"] - second["usage"]["evaluated_tokens"] > 1000
    assert not any("not one call" in each["reason"] for each in first["rulings"])
    assert [each.suffix for each in folders.primers.iterdir()] == [".state"]


async def test_a_helper_may_do_no_more_than_the_agent_that_started_it(mind, scripted, work, tmp_path):
    await mind.agents.save(Agent("clerk", "Clerk", "You file."))
    await mind.workshop.permissions.grant("clerk", "start_at_login")
    await mind.workshop.permissions.grant_folder("clerk", tmp_path)
    assert "needs your approval" in (await ask(mind, "Ask Clerk to Start Mindloft at login")).reply.text
    assert "**Clerk:**\n\n6×7 = **42**" in (turn := await ask(mind, "Ask Clerk: 6*7")).reply.text
    assert turn.reply.calls[0].tool == "message_agent"
    assert "Clerk (started)" in (await ask(mind, "List the agents")).reply.text
    assert "already at work" in (await ask(mind, "Tell Clerk to ask Ada to sing")).reply.text

    seen = []
    mind.stream.changed.listen(lambda turn: seen.append(mind.stream.situation(turn.reply.chat_id)))
    await mind.agents.save(replace(await mind.agents.find(), tools_off=("calculator",)))
    assert "may not use calculator" in (await ask(mind, "Ask Clerk: 6*7")).reply.text
    assert seen[1].context.folders == (work,)
    await ask(mind, "Dismiss Clerk")
    assert "(started)" not in (await ask(mind, "List the agents")).reply.text


FUNCTIONS = {each.name: each.parameters for each in (*lines.TOOLS, *rows.TOOLS)} | OWN_FUNCTIONS


@given(
    st.from_regex(
        language.grammar(
            {name: FUNCTIONS[name] for name in ("join", "sort_lines", "first_lines", "cannot")},
            endings=["cannot"],
        ),
        fullmatch=True,
    )
    | st.text()
)
@pytest.mark.slow
def test_any_plan_is_refused_or_reads_back_the_same(text):
    with suppress(language.PlanError):
        tasks = language.parse(text, FUNCTIONS, ["a"])
        again = [language.parse(language.line_of(each), FUNCTIONS, each.uses)[-1] for each in tasks]
        assert [(each.tool, each.arguments) for each in again] == [
            (each.tool, each.arguments) for each in tasks
        ]


async def test_every_example_in_the_prompt_is_a_plan(mind):
    functions = {each.name: each.parameters for each in await mind.workshop.toolbox.all()} | OWN_FUNCTIONS
    assert all(language.parse(each["plan"], functions) for each in (*_primer().examples, *_primer().bank))
