from dataclasses import replace

import pytest

from mindloft.core.calls import Invocation
from mindloft.core.language import NAMES, current, speaking
from mindloft.core.tools import RunContext
from mindloft.lui import perception
from mindloft.specialists.toolbox import run_tool
from mindloft.workspace.calls import Intent, Runner
from tests.support.helpers import ask, turn_request
from tests.support.servers import calling

MILK = "Setz bitte Milch auf meine Einkaufsliste"


async def send(mind, text, **fields):
    turn = await mind.stream.send(text, replace(turn_request(), **fields), "test")
    return await turn.wait()


@pytest.fixture
async def german(mind, scripted, encoders):
    scripted.script = [calling("add_todo", {"items": ["Milch"]})]
    return (await ask(mind, MILK)).reply


async def test_the_user_reads_german_and_the_record_stays_english(german):
    assert german.text == german.calls[0].receipt == "Ich habe „Milch“ auf deine Liste gesetzt."
    assert german.calls[0].result == "I added “Milch” to your list."
    assert current() == "en"


async def test_clicks_and_short_messages_keep_the_language_until_it_changes(mind, german):
    tick = perception.ticked("Milch", True, todo=True)
    assert (await send(mind, tick.words, call=tick.call)).text == "„Milch“ ist erledigt."
    assert (
        await send(mind, "Undo that", call=perception.TAKEN_BACK.call)
    ).text == "„Milch“ ist wieder offen."
    assert (await send(mind, "5km in miles")).text == "5 km sind **3,106856 miles**."
    assert (await send(mind, "What are my reminders?")).text == "You have no reminders."
    assert (await send(mind, tick.words, call=tick.call)).text == "“Milch” is done."


async def test_a_trigger_s_turn_is_english_even_if_set_off_in_another_language(mind, german):
    with speaking("de"):
        reply = await send(mind, MILK, call=Invocation("list_todos", {}), chain=("trigger",))
    assert reply.text == "Still to do: Milch."


async def test_a_reminder_is_confirmed_in_spanish_and_can_be_undone(mind, scripted, encoders):
    scripted.script = [calling("set_reminder", {"text": "Sacar la basura", "when": "tomorrow at 8am"})]
    reply = (await ask(mind, "Recuérdame mañana a las 8 sacar la basura")).reply
    assert reply.text.startswith("Te lo recordaré **mañana a las 08:00**: Sacar la basura.")
    assert reply.calls[0].result.startswith("Set for ")
    undone = await send(mind, "Undo that", call=perception.TAKEN_BACK.call)
    assert undone.text == "He cancelado «Sacar la basura» (mañana a las 08:00)."
    assert await mind.driver.reminders.texts() == []


async def test_a_missing_time_is_asked_for_in_french(mind, scripted, encoders):
    scripted.script = [calling("set_reminder", {"text": "Sortir les poubelles", "when": ""})]
    assert (await ask(mind, "Rappelle-moi de sortir les poubelles")).reply.text == "Quand ?"


async def test_a_false_claim_is_replaced_in_german(mind, scripted, encoders):
    scripted.script = ["Ich habe die Milch auf deine Liste gesetzt."] * 3
    assert (await ask(mind, MILK)).reply.text.startswith("Ich habe nichts geändert.")


async def test_a_failure_has_its_reason_in_the_user_s_language(mind, german):
    actions = []

    async def fail(situation):
        call = Invocation("set_reminder", {"text": "Müll", "when": "1 March 2020 at 9am"})
        intent = Intent(await mind.workshop.toolbox.get(call.tool), call)
        actions.extend(await Runner(mind.workshop.permissions, situation).run([intent]))

    await send(mind, "ok", work=fail)
    assert actions[0].reason == "Dieser Zeitpunkt ist schon vorbei."
    assert actions[0].call.result == "That time has already passed."


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("shift_date", {"date": "2030-03-01", "amount": -3, "unit": "weeks"}),
        ("days_between", {"start": "2030-03-01", "end": "2036-04-01"}),
        ("weekday", {"date": "2030-03-01"}),
        ("convert_time", {"time": "2030-03-01 at 3pm", "from_place": "Tokyo", "to_place": "Delhi"}),
        ("convert_units", {"value": 1.5, "from_unit": "cups", "to_unit": "ml"}),
        ("read_calendar", {"day": "next week"}),
        ("list_reminders", {}),
    ],
)
async def test_only_a_result_s_answer_depends_on_the_language(mind, name, arguments):
    toolbox, context = mind.workshop.toolbox, RunContext((await mind.agents.find(None)).id)
    gym = {"text": "Gym", "when": "every Monday and Friday at 7am"}
    await run_tool(await toolbox.get("set_reminder"), gym, context)
    results = []
    for language in NAMES:
        with speaking(language):
            results.append(await run_tool(await toolbox.get(name), arguments, context))
    assert len({result.answer for result in results}) == len(NAMES)
    assert all(replace(result, answer="") == replace(results[0], answer="") for result in results)
