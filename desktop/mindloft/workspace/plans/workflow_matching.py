"""Recognising a workflow's request in a message, and reading its inputs from it."""

import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from pathlib import PurePath

from mindloft.drives.goals import LONGEST_GOAL, REFERENCE
from mindloft.drives.workflows import Input, Workflow
from mindloft.foundation.scheduler import Question
from mindloft.memory.words import STOP_WORDS, content_words
from mindloft.workspace.plans.generalising import NUMBER, NUMBER_WORDS
from mindloft.workspace.plans.reading import QUOTED, Reading, vocabulary
from mindloft.workspace.plans.surroundings import FILE_NAME

Choose = Callable[[Question, str], Awaitable[str | None]]

_BY_NAME = re.compile(
    (
        r"(?:please )?(?:run|start|follow) (?:the |my )?(?:workflow (?P<after>.+?)"
        r"|(?P<before>.+?) workflow)[.!]?"
    ),
    re.IGNORECASE,
)
_WORD = r"(?!(?:and|or|then|but|not|except)\b)[\w@&/+#'-]+"
_TURNS = (
    r"over|above|more|greater|exceed\w*|after|longer|older",
    r"under|below|less|fewer|before|shorter|younger",
    r"at least|or more",
    r"at most|or less",
    r"upper\w*|capitals?",
    r"lower\w*",
    r"first",
    r"last",
    r"start\w*|begin\w*",
    r"end(?:s|ing)?",
    r"lines?|rows?",
    r"words",
)
"""Words on which a request's meaning turns, though its verbs stay the same."""
_SAVING = r"(?:to|into|as|called|named)(?: (?:a|the)(?: new)?)?(?: file)?\W*$"
_MOST_OPTIONS = 12


@dataclass(frozen=True)
class Match:
    workflow: Workflow
    values: dict[str, str]


def by_name(text: str, workflows: Sequence[Workflow]) -> Workflow | None:
    asked = _BY_NAME.fullmatch(text.strip()) if len(text) < LONGEST_GOAL else None
    name = asked and (asked["after"] or asked["before"]).strip("\"'“”‘’ ").casefold()
    return next((each for each in workflows if each.name.casefold().strip("\"'“”‘’ .") == name), None)


def _kind(workflow: Workflow, given: Input) -> str:
    if FILE_NAME.fullmatch(given.example):
        return "file"
    if f"{{{given.name}}}" in ("".join(each) for each in QUOTED.findall(workflow.text)):
        return "quote"
    return "number" if re.fullmatch(NUMBER, given.example) else "words"


def _slot(workflow: Workflow, given: Input) -> str:
    if (kind := _kind(workflow, given)) == "words" and not workflow.learned:
        return r"[^\n]{1,200}?"
    words = rf"{_WORD}(?: {_WORD}){{0,{max(len(given.example.split()), 2)}}}"
    return {"file": FILE_NAME.pattern, "quote": r"[^\n\"“”]{1,500}?", "number": NUMBER}.get(kind, words)


def word_for_word(text: str, workflow: Workflow) -> Match | None:
    """The request as it was taught, with other inputs. Case, spacing and the kind of quotation mark may
    differ.
    """
    inputs, seen, pattern = {each.name: each for each in workflow.inputs}, set(), ""
    for number, part in enumerate(REFERENCE.split(workflow.text.strip(" .!?"))):
        if number % 2 and part in inputs:
            pattern += f"(?P={part})" if part in seen else f"(?P<{part}>{_slot(workflow, inputs[part])})"
            seen.add(part)
        else:
            spelled = re.escape(f"{{{part}}}" if number % 2 else re.sub(r"\s+", " ", part))
            pattern += re.sub("[\"“”'‘’]", "[\"“”'‘’]", spelled)
    if not re.search(r"\w", REFERENCE.sub("", workflow.text)) or len(text) > LONGEST_GOAL:
        return None
    found = re.fullmatch(
        rf"(?:please,? )?{pattern}(?:,? please)?[ .!?]*", " ".join(text.split()), re.IGNORECASE
    )
    if not found:
        return None
    values = {
        name: NUMBER_WORDS.get(value.lower(), value) if _kind(workflow, inputs[name]) == "number" else value
        for name, value in found.groupdict().items()
    }
    return Match(workflow, values)


def _signs() -> list[str]:
    words = vocabulary()
    turns = (words.high, words.low, words.ascending, words.descending, words.negation)
    return [*(each.words for each in words.demands), *turns, *_TURNS]


def _gist(reading: Reading) -> list[bool]:
    return [bool(reading.says(each)) for each in _signs()]


def asks_the_same(text: str, other: str) -> bool:
    """Whether two wordings call for the same work, on the same files, quotations and numbers."""

    def particulars(words: str) -> tuple[object, ...]:
        reading = Reading(words)
        return _gist(reading), reading.files, reading.quotes, reading.bans, re.findall(NUMBER, _bare(words))

    return (
        particulars(text) == particulars(other)
        and content_words(other) <= content_words(text) | vocabulary().plain
    )


def _bare(text: str) -> str:
    return FILE_NAME.sub(" , ", QUOTED.sub(" , ", text))


def _unexplained(text: str, workflow: Workflow) -> list[str]:
    """The runs of words that neither the taught request nor the language of goals accounts for."""
    words = vocabulary()
    for pattern in (NUMBER, *_signs(), *words.warrants.values()):
        text = re.sub(rf"(?<!\w)(?:{pattern})(?!\w)", " , ", text, flags=re.IGNORECASE)
    known = content_words(
        " ".join([REFERENCE.sub(" ", workflow.text), *words.openers, *words.plain, *words.things, "column"])
    )

    def kept(word: re.Match[str]) -> str:
        own = content_words(word[0])
        return " , " if word[0].lower() in STOP_WORDS or own <= known else word[0]

    return re.findall(r"[\w-]+(?: [\w-]+)*", re.sub(r"[\w'’-]+", kept, text))


def _in_roles(old: str, taught: list[Input], text: str, names: list[str]) -> list[str]:
    """Where a request names its output first, the files change places."""

    def is_output(request: str, name: str) -> bool:
        return bool(re.search(_SAVING, request.partition(name)[0], re.IGNORECASE))

    outputs = [each for each in names if is_output(text, each)]
    roles = [is_output(old, each.example) for each in taught]
    if len(outputs) != sum(roles):
        return names
    inputs = [each for each in names if each not in outputs]
    return [(outputs if role else inputs).pop(0) for role in roles]


async def reworded(text: str, workflow: Workflow, choose: Choose) -> Match | None:
    """Other words that call for the same work, and for nothing more. A model is asked only which word
    is which.
    """
    old = workflow.request(workflow.examples)
    if not workflow.learned or len(text) > LONGEST_GOAL or _gist(new := Reading(text)) != _gist(Reading(old)):
        return None
    kinds = ("file", "quote", "number", "words")
    slots = {kind: [each for each in workflow.inputs if _kind(workflow, each) == kind] for kind in kinds}
    numbers = [
        NUMBER_WORDS.get(each.lower(), each) for each in re.findall(NUMBER, _bare(text), re.IGNORECASE)
    ]
    found = {
        "file": new.files,
        "quote": new.quotes,
        "number": numbers,
        "words": _unexplained(_bare(text), workflow),
    }
    if len(found["words"]) < len(slots["words"]):
        found["words"] = " ".join(found["words"]).split()
    if not new.files or any(len(found[kind]) != len(slots[kind]) for kind in kinds) or not any(_gist(new)):
        return None
    found["file"] = _in_roles(old, slots["file"], text, new.files)
    pairs = zip(slots["file"], found["file"], strict=True)
    if any(
        (PurePath(each.example).suffix == ".csv") != (PurePath(name).suffix == ".csv") for each, name in pairs
    ):
        return None
    values = {}
    for kind in kinds:
        options = list(found[kind])
        for slot in slots[kind]:
            unsure = kind == "words" and 1 < len(options) <= _MOST_OPTIONS
            question = Question(f"Which is the {slot.name} in the request?", options, [(old, slot.example)])
            values[slot.name] = (await choose(question, text) if unsure else None) or options[0]
            options.remove(values[slot.name])
    return Match(workflow, values)


async def recognise(text: str, workflows: Sequence[Workflow], choose: Choose) -> Match | None:
    if named := by_name(text, workflows):
        return Match(named, {})
    if exact := next(filter(None, (word_for_word(text, each) for each in workflows)), None):
        return exact
    for workflow in workflows:
        if match := await reworded(text, workflow, choose):
            return match
    return None
