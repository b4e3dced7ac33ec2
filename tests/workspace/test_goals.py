import asyncio
from contextlib import suppress
from dataclasses import replace as changed

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from mindloft.agents.agent import Agent
from mindloft.core.errors import InputError
from mindloft.core.events import ignore
from mindloft.core.tools import Result, Tool
from mindloft.memory.tables.engine import Engine
from mindloft.mind import open_mind
from mindloft.specialists.builtin import lines, rows
from mindloft.workspace.plans import language
from mindloft.workspace.plans.language import OWN_FUNCTIONS
from mindloft.workspace.plans.mentions import Mentions
from mindloft.workspace.plans.primer import find_extras, find_neighbours, primer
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
        (GOAL, PLAN.replace('"amount"', '"cost"'), "no column “cost”"),
        (GOAL, PLAN.replace("sum)", 'calculator(f"{sum} * 1.19"))'), "does not give “1.19”"),
        (GOAL + ", to 3 places", PLAN, "the number 3"),
        (GOAL + " after the word 'Total'", PLAN, "quotes “Total”"),
        (GOAL, PLAN + '\nwrite_file("extra.txt", sum)', "does not name extra.txt"),
        ("Save spending.csv as a.json", READ + 'write_file("a.json", all)', "with to_json"),
        ("Put the date in notes.txt", 'n = read_file("notes.txt")\nwrite_file(n, "x")', "is a text"),
        (
            "Put the spending.csv rows under notes.txt in a.txt",
            READ + 'write_file("a.txt", all)',
            "names notes",
        ),
        (GOAL, PLAN.replace("food.txt", "out.txt"), "names food.txt"),
        (GOAL, "I would add them up.", "not one call"),
        (
            "Add 'Bins' to notes.txt, and sort it",
            'n = read_file("notes.txt")\nappend_file("notes.txt", "Bins")\n'
            'write_file("notes.txt", sort_lines(n))',
            "read before notes.txt was added to",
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
    scripted.when_pressed = "no"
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
            READ + 'write_file("t.txt", total(all, "tax"))',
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


@pytest.mark.parametrize(
    ("text", "plan"),
    [
        (GOAL + ", then delete notes.txt. Don't change notes.txt", PLAN + '\ndelete_file("notes.txt")'),
        ("Borra los txt, menos notes.txt", 'delete_file("*.txt")'),
        (
            "Sort notes.txt for me, but notes.txt stays put",
            'write_file("notes.txt", sort_lines("notes.txt"))',
        ),
    ],
)
async def test_a_file_that_the_goal_protects_is_not_changed(mind, scripted, work, text, plan):
    before = (work / "notes.txt").read_text()
    turn = await pursue(mind, scripted, text, plan, "yes", plan)
    assert (turn["state"], turn["steps"], (work / "notes.txt").read_text()) == ("proposed", 0, before)
    assert "leave notes.txt" in turn["reason"]
    assert "leave notes.txt" in scripted.sent()[-1][1]
    assert scripted.sent(1)[-1][1] == f"{text}\nFile: notes.txt"


@pytest.mark.parametrize(
    ("text", "plan", "risk", "after"),
    [
        ("Add Bins to notes.txt", 'write_file("notes.txt", "Bins")', "replace all that notes.txt", ["Bins"]),
        ("Clear out the junk", 'delete_file("*.txt")', "delete notes.txt, which you did not name", []),
    ],
)
async def test_a_loss_that_may_not_be_meant_waits_for_the_user(mind, scripted, work, text, plan, risk, after):
    replies = [plan] if "notes.txt" in text else ["text files: other()", plan]
    turn = await pursue(mind, scripted, text, *replies)
    assert (turn["state"], turn["steps"], len(scripted.requests)) == ("proposed", 0, len(replies))
    assert risk in turn["answer"]
    assert (await run(mind, "goals resume", id=turn["goal"]))["status"] == "done"
    assert [path.read_text().strip() for path in work.glob("notes.txt")] == after


async def test_a_goal_may_replace_its_own_output_and_no_other_goals(mind, scripted, work):
    for _ in range(2):
        assert (await pursue(mind, scripted, GOAL, PLAN))["status"] == "done"
    turn = await pursue(mind, scripted, "Add tea to food.txt", 'write_file("food.txt", "tea")')
    assert (turn["state"], (work / "food.txt").read_text()) == ("proposed", "19.75")


async def test_a_freely_typed_yes_is_read_by_the_classifier(mind, scripted, work):
    async def consent(text):
        return {"ja, mach": True}.get(text)

    pursuing = mind.workspace.wiring.pursuing
    object.__setattr__(pursuing, "consent", consent)
    await pursue(mind, scripted, GOAL, PLAN, plan_only=True, chat="test")
    assert "food.txt now holds “19.75”" in (await ask(mind, "ja, mach")).reply.text


async def test_a_word_for_the_rows_is_not_taken_for_a_column_left_out(mind, scripted, work):
    (work / "stock.csv").write_text("item,price\npen,2\nink,9\npad,7\n")
    plan = 'write_file("n.txt", count_rows(filter_rows("stock.csv", "price", ">", "5")))'
    turn = await pursue(mind, scripted, "How many items in stock.csv are over five? Into n.txt", plan)
    assert (turn["status"], (work / "n.txt").read_text()) == ("done", "2")


async def test_whole_rows_in_place_of_the_column_asked_for_get_a_hint(mind, scripted, work):
    text = "List the dates of the food in spending.csv in days.txt"
    whole = READ + FOOD + 'write_file("days.txt", food)'
    right = READ + FOOD + 'days = get_columns(food, ["date"])\nwrite_file("days.txt", days)'
    turn = await pursue(mind, scripted, text, whole, right)
    assert 'get_columns(rows, ["date"])' in scripted.sent()[-1][1]
    assert (turn["state"], (work / "days.txt").read_text().split()) == ("done", ["2026-01-03", "2026-02-11"])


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


async def test_columns_are_multiplied_row_by_row(mind, scripted, work):
    (work / "orders.csv").write_text("item,price,qty,state\npen,2,10,due\nink,5,2,paid\npad,3,4,due\n")
    due = 'all = read_file("orders.csv")\ndue = filter_rows(all, "state", "==", "due")\n'
    prices_alone = due + 'write_file("due.txt", total(due, "price"))'
    right = due + 'write_file("due.txt", total(add_column(due, "cost", "price * qty"), "cost"))'
    text = "Multiply price by qty for what is due in orders.csv, and write the total to due.txt"
    turn = await pursue(mind, scripted, text, prices_alone, right)
    assert "speaks of “qty”" in scripted.sent()[-1][1]
    assert (turn["status"], (work / "due.txt").read_text()) == ("done", "32")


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
        mind, scripted, f"Append 'checked' to notes.txt. {GOAL}", append + empty, "no", append + PLAN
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
    scripted.script = ["no work on files: other()", "ring_bell()"]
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
    assert "Done" in (await ask(mind, "Run the plan")).reply.text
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


FUNCTIONS = {each.name: each.parameters for each in (*lines.TOOLS, *rows.tools(Engine()))} | OWN_FUNCTIONS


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


@given(st.text() | st.text("a1.,/'\"„“«» )\n*"))
def test_whatever_a_goal_is_found_to_mention_stands_in_it(text):
    mentions = Mentions(text)
    assert all(
        part in text for part in (*mentions.files, *mentions.quotes, *mentions.folders, *mentions.numbers)
    )


async def test_a_small_model_is_offered_few_functions_but_those_that_it_needs(mind, encoders):
    """Each example of the bank in turn is the goal, with the others to go by."""
    tools, bank = await mind.workshop.toolbox.all(), primer().bank
    covered, offered = 0, 0
    for example in bank:
        others = [other for other in (*bank, *primer().examples) if other is not example]
        neighbours = await find_neighbours(mind.workshop.finder, example.goal, others, tools, ignore)
        covered += example.functions <= set(neighbours.offered(0))
        offered += len(neighbours.offered(0))
    assert covered >= 0.9 * len(bank)
    assert offered <= 0.6 * len(bank) * len(primer().functions)


async def test_other_tools_join_the_plan_only_where_the_goal_points_to_them(mind, encoders):
    async def extras(goal):
        found = await find_extras(mind.workshop.finder, goal, await mind.workshop.toolbox.all(), ignore)
        return [tool.name for tool in found]

    assert "add_todo" in await extras("Read shopping.txt, and put every line on my to-do list")
    assert await extras(GOAL) == []


async def test_every_example_in_the_prompt_is_a_plan(mind):
    functions = {each.name: each.parameters for each in await mind.workshop.toolbox.all()} | OWN_FUNCTIONS
    assert all(language.parse(example.plan, functions) for example in (*primer().examples, *primer().bank))
