"""Data folders as earlier versions wrote them. They are never rewritten."""

import json
import shutil
from pathlib import Path

import pytest

from mindloft.mind import open_mind
from tests.support.helpers import ask, run

FORMATS = sorted(Path(__file__).with_name("formats").iterdir())


def holds(found, expected):
    """Later versions may add fields. The daily schedule of format 8 is now a rule."""
    if isinstance(expected, dict) and expected.get("every") == "day":
        return found == {"kind": "schedule", "start": expected["start"], "rule": "FREQ=DAILY", "zone": ""}
    if isinstance(expected, dict):
        return all(holds(found[key], each) for key, each in expected.items())
    if isinstance(expected, list):
        return len(found) == len(expected) and all(map(holds, found, expected))
    return found == expected


@pytest.mark.parametrize("old", FORMATS, ids=lambda each: each.name)
async def test_it_opens_whole_and_can_be_used(old, folders, tiny, encoders):
    shutil.copytree(old / "home", folders.home)
    async with open_mind(folders) as mind:
        for command, values, expected in json.loads((old / "expected.json").read_text("utf-8")):
            assert holds(await run(mind, command, **values), expected), command
        assert "Biscuit" in (await run(mind, "memory search", text="dog"))["hits"][0]["text"]
        assert [each.white for each in await mind.coach.library.listed()] == ["White"]
        assert (await ask(mind, "Go on.", "Greetings", model=tiny)).reply.status == "done"
