"""What can be wrong with an agent or a trigger, by field, so that a form can say it in place."""

import base64
import binascii
import re
from collections.abc import Iterable
from datetime import datetime
from pathlib import PureWindowsPath

from mindloft.agents.agent import Agent, Skill
from mindloft.agents.triggers import Arrival, Ask, Coming, Phrase, Pursue, Replay, Say, Schedule, Trigger, Use
from mindloft.core.errors import InputError

LONGEST_NAME, LONGEST_PERSONA, LONGEST_LINE, LONGEST_RESPONSE = 60, 6000, 300, 4000
MOST_LINES, MOST_EXAMPLES, MOST_TRIGGERS = 12, 50, 100
MOST_MINUTES_AHEAD = 10_080
LIMITS = {"most_steps": (1, 200), "most_minutes": (1, 600), "most_tokens": (1000, 1_000_000)}
MOST_SKILLS, MOST_SKILL_FILES, MOST_SKILL_CHARACTERS, LONGEST_SKILL_DESCRIPTION = 30, 50, 100_000, 1024
_SKILL_NAME = re.compile(r"[^\W_]+(?:-[^\W_]+)*")
_MOST_PICTURE_BYTES = 200_000

Problems = dict[str, str]


def require_valid(agent: Agent, others: Iterable[Agent]) -> None:
    for problem in agent_problems(agent, others).values():
        raise InputError(problem)


def agent_problems(agent: Agent, others: Iterable[Agent]) -> Problems:
    found = {
        "name": _name_problem(agent, others),
        "persona": "Say in a sentence who it is and what it does."
        if not agent.persona.strip()
        else _too_long("The instructions", agent.persona, LONGEST_PERSONA),
        "tone": _too_long("The tone", agent.tone, LONGEST_LINE),
        "greeting": _too_long("The greeting", agent.greeting, LONGEST_RESPONSE),
        "picture": "" if _is_picture(agent.picture) else "The picture must be a PNG of at most 200 kB.",
        "triggers": f"An agent can have at most {MOST_TRIGGERS} triggers."
        * bool(agent.triggers[MOST_TRIGGERS:]),
    }
    found["skills"] = _skills_problem(agent.skills)
    for name in ("drives", "suggestions", "calendars", "feeds"):
        found[name] = _lines_problem(name, getattr(agent, name), MOST_LINES)
    if stray := next((each for each in agent.feeds if not re.fullmatch(r"https?://\S+", each)), None):
        found["feeds"] = f"“{stray}” is not a web address. It should start with https://."
    for name, (low, high) in LIMITS.items():
        if not low <= getattr(agent, name) <= high:
            found[name] = f"The limit on {name.removeprefix('most_')} must be from {low:,} to {high:,}."
    for trigger in agent.triggers:
        for problem in trigger_problems(trigger).values():
            found["triggers"] = f"Trigger “{trigger.name[:LONGEST_NAME]}”: {problem}"
    return {name: problem for name, problem in found.items() if problem}


def trigger_problems(trigger: Trigger) -> Problems:
    named = 0 < len(trigger.name.strip()) <= LONGEST_NAME
    found = {
        "name": "" if named else f"Give it a name of up to {LONGEST_NAME} characters.",
        "cause": _cause_problem(trigger),
        "response": _response_problem(trigger),
    }
    return {name: problem for name, problem in found.items() if problem}


def skill_problem(skill: Skill) -> str:
    if len(skill.name) > 64 or not _SKILL_NAME.fullmatch(skill.name):
        return "Give the skill a name of up to 64 letters, digits and hyphens."
    if not skill.description.strip():
        return "It needs a description, which says when to use it."
    if not skill.instructions.strip():
        return "It has no instructions."
    if len(skill.files) > MOST_SKILL_FILES or not all(_is_inside(file.path) for file in skill.files):
        return f"A skill can have {MOST_SKILL_FILES} files, all inside its own folder."
    everything = skill.instructions + "".join(file.text for file in skill.files)
    return _too_long("The description", skill.description, LONGEST_SKILL_DESCRIPTION) or _too_long(
        "A skill", everything, MOST_SKILL_CHARACTERS
    )


def _skills_problem(skills: tuple[Skill, ...]) -> str:
    if len(skills) > MOST_SKILLS or len({skill.name for skill in skills}) < len(skills):
        return f"An agent can have {MOST_SKILLS} skills, each with its own name."
    for skill in skills:
        if problem := skill_problem(skill):
            return f"Skill “{skill.name[:64]}”: {problem}"
    return ""


def _is_inside(path: str) -> bool:
    """Whether an export can write it, on any system, without leaving the skill's folder."""
    as_windows = PureWindowsPath(path)
    return bool(as_windows.parts) and not as_windows.anchor and ".." not in as_windows.parts


def _name_problem(agent: Agent, others: Iterable[Agent]) -> str:
    if not 0 < len(agent.name.strip()) <= LONGEST_NAME or not agent.name.isprintable():
        return f"Give it a name, on one line of up to {LONGEST_NAME} characters."
    if agent.name.casefold() == "default":
        return "The server uses “default” for the bare model. Choose another name."
    taken = any(each.id != agent.id and each.name.casefold() == agent.name.casefold() for each in others)
    return f"Another agent is already called {agent.name}." * taken


def _too_long(what: str, text: str, longest: int) -> str:
    return f"{what} can have {longest:,} characters, and this has {len(text):,}." * (len(text) > longest)


def _lines_problem(what: str, lines: tuple[str, ...], most: int) -> str:
    if len(lines) > most:
        return f"There can be at most {most} {what}."
    return _too_long(f"Each of the {what}", max(lines, key=len, default=""), LONGEST_LINE)


def _is_picture(encoded: str) -> bool:
    try:
        data = base64.b64decode(encoded, validate=True)
    except (binascii.Error, ValueError):
        return False
    return not data or (data.startswith(b"\x89PNG") and len(data) <= _MOST_PICTURE_BYTES)


def _cause_problem(trigger: Trigger) -> str:
    match trigger.cause:
        case Phrase(examples) if not examples or not all(re.search(r"\w", each) for each in examples):
            return "Give at least one phrase, each with a word in it."
        case Phrase(examples):
            return _lines_problem("phrases", examples, MOST_EXAMPLES)
        case Schedule() as schedule:
            return _schedule_problem(schedule)
        case Arrival(folder, pattern) if not folder or not pattern:
            return "Choose a folder, and which files in it count."
        case Coming(minutes) if not 0 <= minutes <= MOST_MINUTES_AHEAD:
            return f"It can come up to {MOST_MINUTES_AHEAD:,} minutes, a week, before the event."
        case Coming(words=words):
            return _too_long("The words", words, LONGEST_LINE)
    return ""


def _schedule_problem(schedule: Schedule) -> str:
    try:
        start = datetime.fromisoformat(schedule.start)
    except ValueError:
        start = None
    if not start or start.tzinfo or not 2000 <= start.year < 2200:
        return "Its start must be a date and time such as 2027-03-05T09:00."
    if schedule.zone and schedule.zone not in _zones():
        return f"“{schedule.zone}” is not a time zone. Use a name such as Europe/Lisbon."
    if schedule.rule:
        from mindloft.times.repeats import Repeat

        try:
            Repeat.from_rule(schedule.rule)
        except InputError as error:
            return str(error)
    return ""


def _response_problem(trigger: Trigger) -> str:
    match trigger.response:
        case Say(text) | Ask(text) | Pursue(text):
            return _too_long("It", text, LONGEST_RESPONSE) if text.strip() else "Say what it should do."
        case Use(""):
            return "Choose a tool."
        case Replay(""):
            return "Choose a workflow. You can make one in Automations."
    return ""


def _zones() -> set[str]:
    from zoneinfo import available_timezones

    return available_timezones()
