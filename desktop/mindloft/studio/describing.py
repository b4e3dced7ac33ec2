"""Filling in an agent's form from a description. The model words it; rules find the schedule; the user
reviews it.
"""

import json
import re
import time
import tomllib
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from mindloft.agents.agent import ICONS, TONES, Agent
from mindloft.agents.triggers import Say, Trigger, Use
from mindloft.agents.validation import LONGEST_LINE, LONGEST_NAME
from mindloft.core.calls import as_json
from mindloft.core.errors import InputError, ModelError
from mindloft.core.folders import RESOURCES
from mindloft.core.text import clean, shorten
from mindloft.core.thought import Entry, Section
from mindloft.drives.when import schedules_of
from mindloft.foundation.engine import Request, Shape
from mindloft.foundation.options import Task
from mindloft.foundation.scheduler import Assignment, Caller, Scheduler
from mindloft.memory.words import sentences
from mindloft.times.notation import split_off_time

LONGEST_DESCRIPTION = 4000
_TOKENS = 250
_TEXT = {"type": "string"}
_SCHEMA = {
    "type": "object",
    "properties": {
        "name": _TEXT,
        "persona": _TEXT,
        "tone": {"enum": list(TONES)},
        "drives": {"type": "array", "items": _TEXT, "minItems": 1, "maxItems": 3},
        "icon": {"enum": list(ICONS)},
    },
    "required": ["name", "persona", "tone", "drives", "icon"],
    "additionalProperties": False,
}


class _Sketch(msgspec.Struct):
    name: str
    persona: str
    tone: str = ""
    drives: list[str] = []
    icon: str = ""


async def describe_agent(scheduler: Scheduler, caller: Caller, description: str, form: Agent) -> Agent:
    """``form`` with the fields that a description can give. It is given no permissions."""
    if not 0 < len(description := clean(description).strip()) <= LONGEST_DESCRIPTION:
        raise InputError(f"Describe it in up to {LONGEST_DESCRIPTION:,} characters.")
    prompt = tomllib.loads((RESOURCES / "prompts" / "describe.toml").read_text("utf-8"))
    opening = [Entry.of("system", Section.INSTRUCTIONS, prompt["instructions"], "prompt:describe")]
    for example in prompt["examples"]:
        opening.append(Entry.of("user", Section.INSTRUCTIONS, example.pop("description"), "prompt:describe"))
        opening.append(Entry.of("assistant", Section.INSTRUCTIONS, as_json(example), "prompt:describe"))

    async def ask(assignment: Assignment) -> str:
        thought = (*opening, Entry.of("user", Section.MESSAGE, description))
        request = Request(thought, _TOKENS, shape=Shape(schema=_SCHEMA), primer=len(opening))
        return (await assignment.generate(request)).text

    text = await scheduler.run(Task.REPLY, caller, ask)
    try:
        sketch = msgspec.convert(json.loads(text[text.index("{") : text.rindex("}") + 1]), _Sketch)
    except (ValueError, msgspec.ValidationError):
        raise ModelError(
            "The model could not fill in the form. Try other words, or fill it in yourself."
        ) from None
    return replace(
        form,
        name=shorten(clean(sketch.name), LONGEST_NAME),
        persona=clean(sketch.persona).strip(),
        tone=shorten(clean(sketch.tone), LONGEST_LINE),
        drives=tuple(shorten(clean(each), LONGEST_LINE) for each in sketch.drives[:3]),
        icon=sketch.icon if sketch.icon in ICONS else form.icon,
        triggers=(*form.triggers, *_schedules(description)),
    )


def _schedules(description: str) -> list[Trigger]:
    found = []
    for sentence in sentences(description):
        form, rest = split_off_time(sentence)
        if not form or not form.every:
            continue
        errand = re.search(
            r"\b(?:reminds?|tells?|asks?|nudges?) me +(?:to |about |that )?(.+?)\W*$", rest, re.I
        )
        with suppress(InputError):
            for schedule in schedules_of(form, time.time()):
                if errand:
                    words = errand[1][0].upper() + errand[1][1:]
                    found.append(Trigger(shorten(words, LONGEST_NAME), schedule, Say(words)))
                elif re.search(r"\bbrief(s me|ing)?\b", sentence, re.IGNORECASE):
                    found.append(Trigger("Briefing", schedule, Use("daily_briefing")))
    return found
