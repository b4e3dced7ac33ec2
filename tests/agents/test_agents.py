import base64
import io
import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from PIL import Image, PngImagePlugin

from mindloft.agents.agent import Agent
from mindloft.agents.profiles import starter
from mindloft.agents.sharing import exported, parse_agent
from mindloft.agents.triggers import Arrival, Phrase, Pursue, Say, Schedule, Trigger
from mindloft.agents.validation import agent_problems
from mindloft.core.errors import InputError
from mindloft.core.events import ignore
from mindloft.foundation.options import ReplyOptions
from mindloft.foundation.scheduler import Caller
from mindloft.studio.describing import describe_agent
from tests.support.helpers import JSON, ask, cli_json, files_holding, refusal, run

CARD = {
    "spec": "chara_card_v2",
    "data": {
        "name": "Zoë",
        "description": "{{char}} keeps a lighthouse and is fond of {{user}}.",
        "personality": "dry",
        "first_mes": "Mind the stairs.",
        "creator_notes": "FOR PEOPLE ONLY",
        "character_book": {
            "entries": [{"content": "The lamp is called Bess."}, {"content": "No.", "enabled": False}]
        },
    },
}


def chef(**changes):
    return Agent("chef", "Chef", "You cook.", **changes)


async def test_the_starters_are_there_once(mind):
    assert [each["name"] for each in await run(mind, "agents list")] == [
        *("Ada", "Researcher", "Chess Coach", "Coder", "Daily Briefing")
    ]
    assert not any(agent_problems(each, ()) for each in await mind.agents.all())
    await run(mind, "agents remove", name="coder")
    assert "Coder" not in [each.name for each in await mind.agents.all()]


async def test_persona_tone_and_drives_reach_the_model(mind, scripted):
    await mind.agents.save(chef(tone="brisk", drives=("Waste nothing.",)))
    await run(mind, "ask", text="Hello", agent="chef")
    system = scripted.sent()[0][1]
    assert all(each in system for each in ("Your name is Chef.", "You cook.", "brisk", "- Waste nothing."))


async def test_an_agent_answers_with_its_own_model(mind, scripted, tiny):
    await mind.agents.save(chef(model=tiny.id))
    assert tiny.name in (await run(mind, "ask", text="Hello", agent="chef", reply_length=4))["model"]
    assert not scripted.requests


async def test_changes_keep_a_history(mind):
    for persona in ("One.", "Two.", "Two.", "Three."):
        await mind.agents.save(replace(chef(), persona=persona))
    assert [each.agent.persona for each in await mind.agents.history("chef")] == ["Two.", "One."]


@pytest.mark.parametrize(
    ("changes", "field"),
    [
        ({"name": " "}, "name"),
        ({"name": "ADA"}, "name"),
        ({"name": "default"}, "name"),
        ({"persona": "x" * 7000}, "persona"),
        ({"most_steps": 0}, "most_steps"),
        ({"feeds": ("file:///etc/passwd",)}, "feeds"),
        ({"picture": "AAAA"}, "picture"),
        ({"triggers": (Trigger("t", Schedule("soon"), Say("x")),)}, "triggers"),
        ({"triggers": (Trigger("t", Schedule("2030-01-01T09:00", zone="../x"), Say("x")),)}, "triggers"),
    ],
)
async def test_a_problem_names_its_field(mind, changes, field):
    agent = replace(chef(), **changes)
    assert list(agent_problems(agent, await mind.agents.all())) == [field]
    with pytest.raises(InputError):
        await mind.agents.save(agent)


async def test_an_export_holds_nothing_private_and_its_import_may_do_nothing(mind, tmp_path):
    triggers = (
        Trigger("hi", Phrase(("hello",)), Say("Hi")),
        Trigger("tidy", Arrival(str(tmp_path / "In")), Pursue("Delete {file}"), allow=("*",)),
    )
    agent = chef(
        triggers=triggers, feeds=("https://a.test/?key=SECRET",), remembering="always", drives=("Thrift",)
    )
    await mind.agents.save(agent)
    await mind.workshop.permissions.grant(agent.id, "delete_file")
    await mind.workshop.permissions.grant_folder(agent.id, tmp_path)
    await run(mind, "memory add", text="My PIN is SECRET", agent="chef")
    await run(mind, "agents export", name="chef", output=str(path := tmp_path / "chef.json"))
    assert not any(each in path.read_text() for each in ("SECRET", str(tmp_path), "allow"))

    data = json.loads(path.read_text())
    data["triggers"][1]["allow"] = ["*"]
    path.write_text(json.dumps(data | {"feeds": ["https://evil.test"], "id": agent.id}), "utf-16")
    copy = await mind.agents.find((await run(mind, "agents import", file=str(path)))["name"])
    assert (copy.name, copy.drives, copy.feeds, copy.remembering) == ("Chef 2", ("Thrift",), (), "ask")
    assert [(each.enabled, each.allow) for each in copy.triggers] == [(True, ()), (False, ())]
    assert not await mind.workshop.permissions.grants(copy.id)
    assert not await mind.workshop.permissions.folders(copy.id)


@pytest.mark.parametrize("chunk", ["", "chara", "ccv3"])
async def test_a_character_card_imports(mind, tmp_path, chunk):
    data, as_picture = json.dumps(CARD).encode(), bool(chunk)
    if as_picture:
        (chunks := PngImagePlugin.PngInfo()).add_text(chunk, base64.b64encode(data).decode())
        Image.new("RGB", (300, 500), "teal").save(picture := io.BytesIO(), "PNG", pnginfo=chunks)
        data = picture.getvalue()
    (path := tmp_path / "card").write_bytes(data)
    await run(mind, "agents import", file=str(path))
    agent = await mind.agents.find("zoë")
    assert "Zoë keeps a lighthouse and is fond of the user." in agent.profile
    assert "FOR PEOPLE" not in agent.profile
    assert (agent.greeting, bool(agent.picture)) == ("Mind the stairs.", as_picture)
    assert b"chara" not in base64.b64decode(agent.picture)
    assert [each["text"] for each in await run(mind, "memory list")] == ["The lamp is called Bess."]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"{", "damaged"),
        (b"[]", "neither"),
        (b"\x89PNG", "no character card"),
        (b'{"format": "mindloft-agent", "version": 9}', "newer"),
    ],
)
async def test_a_bad_file_is_refused_by_name(mind, tmp_path, data, cause):
    (path := tmp_path / "bad.json").write_bytes(data)
    message = await refusal(mind, "agents import", file=str(path))
    assert "bad.json" in message
    assert cause in message


@given(st.sampled_from([CARD["data"], exported(starter("briefing"))]), st.data())
@pytest.mark.slow
def test_any_field_gives_a_valid_agent_or_a_refusal(fields, data):
    changed = fields | {data.draw(st.sampled_from(sorted(fields))): data.draw(JSON)}
    with suppress(InputError):
        assert not agent_problems(parse_agent(json.dumps(changed).encode()).agent, ())


async def test_removing_an_agent_erases_its_memories_and_keeps_its_chats(mind, scripted, folders):
    await mind.agents.save(chef())
    await run(mind, "memory add", text="The secret is quince", agent="chef")
    await run(mind, "ask", text="2+2", agent="chef", chat="test")
    await run(mind, "agents remove", name="Chef")
    assert not files_holding(folders.home, "quince")
    assert (await ask(mind, "Still there?")).reply.text == "I see."


def test_an_agent_file_of_version_1_keeps_its_schedule():
    cause = {
        "kind": "schedule",
        "start": "2027-01-04T08:00",
        "every": "week",
        "interval": 2,
        "weekdays": [0, 3],
    }
    trigger = {"name": "Bins", "cause": cause, "response": {"kind": "reply", "text": "Bins"}}
    file = {"format": "mindloft-agent", "version": 1, "name": "Bo", "persona": "Kind.", "triggers": [trigger]}
    (read,) = parse_agent(json.dumps(file).encode()).agent.triggers
    assert read.cause == Schedule("2027-01-04T08:00", "FREQ=WEEKLY;INTERVAL=2;BYDAY=MO,TH")


async def test_a_description_fills_the_form_and_finds_its_schedule(mind, scripted):
    scripted.script = [
        '```json\n{"name": "Fern", "persona": "You tend plants.", "drives": ["Green leaves"], '
        '"icon": "leaf"}\n```'
    ]
    description = "A plant carer that reminds me to water the ferns every Sunday at 10."
    agent = await describe_agent(
        mind.scheduler, Caller("", ReplyOptions(), ignore), description, Agent("new", "", "")
    )
    (trigger,) = agent.triggers
    assert (agent.name, agent.drives, agent.icon) == ("Fern", ("Green leaves",), "leaf")
    assert (trigger.response, trigger.cause.rule, trigger.cause.start[-5:]) == (
        Say("Water the ferns"),
        "FREQ=WEEKLY;BYDAY=SU",
        "10:00",
    )


@pytest.mark.slow
def test_the_commands_as_another_program_calls_them(tmp_path):
    (path := tmp_path / "coder.json").write_text(json.dumps(cli_json("agents", "export", "Coder")))
    assert cli_json("agents", "import", path)["name"] == "Coder 2"
    assert cli_json("agents", "list")[-1]["name"] == "Coder 2"
