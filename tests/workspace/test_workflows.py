import json
from dataclasses import replace as changed

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from mindloft.agents.triggers import Phrase, Replay, Trigger
from mindloft.core.calls import Invocation
from mindloft.drives.goals import Condition
from mindloft.drives.workflows import Input, Step, Workflow
from mindloft.workspace.answers.script_tools import KEEP, script_tool
from mindloft.workspace.plans.workflow_matching import word_for_word
from mindloft.workspace.plans.workflow_steps import holds
from tests.support.helpers import ask, call, refusal, run, turn_request, until
from tests.support.servers import calling

GOAL = "Add up the amount in spending.csv where category is food and write the total to food.txt"
PLAN = """all = read_file("spending.csv")
food = filter_rows(all, "category", "==", "food")
sum = total(food, "amount")
write_file("food.txt", sum)"""
TALLY = Workflow(
    "Tally",
    (
        Step("find_files", {"pattern": "{pattern}"}, "names"),
        Step("read_file", {"path": "{item}"}, "text", each="names"),
        Step("count_lines", {"text": "{text}"}, "count", each="names"),
        Step(
            "append_file",
            {"path": "long.log", "content": "{item}"},
            "",
            Condition("{count}", "is over", "1"),
            "names",
        ),
        Step("answer", {"text": "{count}"}),
    ),
    (Input("pattern", "*.txt"),),
    "Tally {pattern}",
)


@pytest.fixture
def work(granted):
    (granted / "spending.csv").write_text("category,amount\nfood,12.50\ntravel,40\nfood,7.25\n")
    (granted / "march.csv").write_text("category,amount\nrent,900\nfood,3\nrent,50\n")
    (granted / "a.txt").write_text("one\n")
    (granted / "b.txt").write_text("one\ntwo\n")
    return granted


@pytest.fixture
async def taught(mind, scripted, work):
    scripted.script = [PLAN]
    assert (await run(mind, "goal", text=GOAL, allow="*", learn=True))["status"] == "done"


@pytest.mark.parametrize("command", ["goal", "ask"])
async def test_a_like_request_replays_it_with_new_inputs_and_no_model(mind, taught, work, command):
    (workflow,) = await run(mind, "workflows list")
    assert {each["example"] for each in workflow["inputs"]} == {
        "amount",
        "spending.csv",
        "category",
        "food",
        "food.txt",
    }
    text = "add up the amount in march.csv where category is rent and write the total to rent.txt."
    turn = await run(mind, command, text=text, allow="*")
    assert (turn["route"], turn["usage"]["model_calls"], (work / "rent.txt").read_text()) == (
        "workflow",
        0,
        "950",
    )


@pytest.mark.parametrize(
    "text",
    [
        GOAL.replace("Add up the amount", "Sum the amount"),
        GOAL.replace("is food", "is food or travel"),
        GOAL + " and delete a.txt",
    ],
)
async def test_other_words_are_planned_afresh_with_the_taught_plan_in_view(mind, scripted, taught, text):
    scripted.script = [PLAN, "no"]
    assert (await run(mind, "goal", text=text, plan_only=True))["route"] == "goal"
    (_, asked), (_, planned), _ = scripted.sent(1)[-3:]
    assert (asked, planned) == (f"Files: spending.csv\nGoal: {GOAL}", PLAN)


async def test_a_replay_that_fails_goes_back_to_planning(mind, scripted, taught, work):
    (work / "spending.csv").write_text("category,note,amount\nfood stall,x,5\n")
    scripted.script = [PLAN.replace("==", "contains")]
    turn = await run(mind, "goal", text=GOAL, allow="*")
    assert (turn["route"], turn["usage"]["model_calls"], (work / "food.txt").read_text()) == ("goal", 1, "5")
    assert "planned afresh" in turn["notices"][0]


async def test_loops_conditions_and_a_missing_input(mind, work):
    await mind.workspace.workflows.save(TALLY)
    assert "What is the pattern?" in (await ask(mind, "Run the workflow “Tally”")).reply.text
    reply = (await ask(mind, "*.txt", allow=["*"])).reply
    assert (reply.route, (work / "long.log").read_text().split()) == ("workflow", ["b.txt"])
    assert "- 1\n- 2" in reply.text
    assert "Skipped: Add" in reply.text


async def test_approvals_apply_and_a_failed_step_ends_it(mind, work):
    await mind.workspace.workflows.save(TALLY)
    turn = await run(mind, "workflows run", name="tally", input="pattern=*.txt")
    assert (turn["status"], (work / "long.log").exists()) == ("needs_user", False)
    assert (await run(mind, "goals resume", id=turn["goal"], allow="*"))["status"] == "done"
    for number in range(51):
        (work / f"{number}.md").write_text("x")
    turn = await run(mind, "workflows run", name="tally", input="pattern=*.md")
    assert (turn["state"], turn["reason"]) == ("failed", "A loop takes up to 50 items, and ‹names› has 51.")
    assert "no input “colour”" in await refusal(mind, "workflows run", name="tally", input="colour=red")


async def test_prompt_and_agent_steps_and_inputs_stay_text(mind, scripted):
    steps = (
        Step("ask_model", {"request": "What rhymes with {word}?"}, "rhyme"),
        Step("start_agent", {"agent": "Coder", "task": "Say hello to {rhyme}"}, "said"),
        Step("answer", {"text": "{word} / {said}"}),
    )
    await mind.workspace.workflows.save(Workflow("Rhyme", steps, (Input("word"),)))
    scripted.script = ["hat", "Hello, hat."]
    turn = await run(mind, "workflows run", name="Rhyme", input="word={rhyme}")
    assert (turn["status"], turn["tasks"][-1]["result"]) == ("done", "{rhyme} / Hello, hat.")


async def test_it_runs_from_a_trigger_and_as_a_tool_that_asks_through_its_caller(mind, work):
    await mind.workspace.workflows.save(replace(TALLY, as_tool=True))
    turn = await mind.stream.send(
        "Tally", changed(turn_request(can_ask=True), call=Invocation("workflow_tally", {"pattern": "b.txt"}))
    )
    (approval,) = await until(lambda: turn.waiting)
    turn.decide(approval.id, "once")
    assert ((await turn.wait()).calls[0].result, approval.call.tool) == ("2", "append_file")
    assert len(await mind.chats.all()) == 1

    await mind.workspace.workflows.save(Workflow("Greet", (Step("answer", {"text": "Good day"}),)))
    agent = await mind.agents.find()
    await mind.agents.save(
        replace(agent, triggers=(Trigger("Morning", Phrase(("rise and shine",)), Replay("Greet")),))
    )
    assert "Good day" in (await ask(mind, "rise and shine")).reply.text


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("steps: none", "not a workflow in JSON"),
        (
            {"name": "A", "learned": True, "inputs": [{"name": "a-b"}], "steps": [{"tool": "list_files"}]},
            "cannot name",
        ),
        ({"name": "A", "steps": []}, "1 to 40 steps"),
        ({"name": "A", "steps": [{"tool": "fly"}]}, "no such tool"),
        ({"name": "A", "steps": [{"tool": "read_file"}]}, "needs “File”"),
        ({"name": "A", "steps": [{"tool": "answer", "arguments": {"text": "{x}"}}]}, "Step 1 uses {x}"),
        (
            {"name": "A", "steps": [{"tool": "answer", "arguments": {"text": ""}, "name": "a b"}]},
            "cannot name",
        ),
    ],
)
async def test_a_bad_file_is_refused(mind, tmp_path, body, message):
    (path := tmp_path / "flow.json").write_text(body if isinstance(body, str) else json.dumps(body), "utf-16")
    assert message in await refusal(mind, "workflows add", file=str(path))
    assert await run(mind, "workflows list") == []


async def test_stray_spaces_in_a_name_do_not_hide_a_workflow(mind):
    await mind.workspace.workflows.save(replace(TALLY, name=" My\u00a0own\ntally "))
    assert (await run(mind, "workflows show", name="my own tally"))["name"] == "My own tally"


async def test_tested_code_is_kept_as_a_tool_only_when_the_user_says_so(mind, scripted, encoders):
    scripted.script = ["```python\ndef double(n):\n    return 2 * n\n\nprint(double(1))\n```"]
    reply = (await ask(mind, "Write a Python function double(n).\nassert double(2) == 4", allow=["*"])).reply
    assert (reply.widgets[-1].options, await mind.workshop.toolbox.added()) == ((KEEP,), [])
    assert "Kept as the tool double" in (await ask(mind, KEEP)).reply.text
    assert (await call(mind, "double", n=21))["result"].strip() == "42"
    assert (await call(mind, "double", n=1.5))["result"].strip() == "3.0"
    scripted.script = [calling("double", {"n": 4}), "It is 8."]
    assert (await ask(mind, "Use double on 4", "other", allow=["*"])).reply.calls[0].result.strip() == "8"
    assert scripted.requests[1]["tool_choice"] == "required"
    await ask(mind, "What does count_lines do?", "third")
    assert all(each.get("tool_choice") != "required" for each in scripted.requests[2:])
    assert script_tool("def untested(n):\n    return n") is None


@given(
    st.from_regex(r"[a-z]{2,8}\.txt", fullmatch=True), st.integers(0, 999), st.text("abc{}\\[(.*", min_size=1)
)
def test_a_request_gives_back_the_inputs_that_it_was_made_with(file, count, quote):
    inputs = (Input("count", "3"), Input("text", "x"), Input("file", "a.txt"))
    workflow = Workflow("A", (), inputs, 'Take {count} (or {so}) with "{text}" from {file}.', learned=True)
    values = {"count": str(count), "text": quote, "file": file}
    assert word_for_word(workflow.request(values), workflow).values == values


@given(st.text(), st.text())
def test_each_condition_has_its_opposite(value, other):
    for test, opposite in (("is", "is not"), ("contains", "does not contain"), ("is empty", "is not empty")):
        assert holds(Condition("{a}", test, "{b}"), {"a": value, "b": other}) != holds(
            Condition("{a}", opposite, "{b}"), {"a": value, "b": other}
        )
