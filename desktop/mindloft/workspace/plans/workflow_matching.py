"""Recognising a message that is, in full, the order to run a workflow or that workflow's own request."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from mindloft.drives.goals import LONGEST_GOAL, REFERENCE
from mindloft.drives.workflows import Input, Workflow
from mindloft.workspace.plans.mentions import FILE_NAME, quotations
from mindloft.workspace.plans.workflow_learning import NUMBER, NUMBER_WORDS

_ORDER = re.compile(r"run (?:the )?workflow (.+?)[.!]?", re.IGNORECASE)
_QUOTE_MARKS = "\"'“”‘’"
_WORD = r"[\w@&/+#'-]+"


@dataclass(frozen=True)
class Match:
    workflow: Workflow
    values: dict[str, str]


def recognise(text: str, workflows: Sequence[Workflow]) -> Match | None:
    if len(text) > LONGEST_GOAL:
        return None
    if order := _ORDER.fullmatch(text.strip()):
        for workflow in workflows:
            if _bare(workflow.name) == _bare(order[1]):
                return Match(workflow, {})
    return next(filter(None, (word_for_word(text, workflow) for workflow in workflows)), None)


def _bare(name: str) -> str:
    return name.strip(f"{_QUOTE_MARKS} .").casefold()


def _slot(workflow: Workflow, given: Input) -> str:
    if FILE_NAME.fullmatch(given.example):
        return FILE_NAME.pattern
    if f"{{{given.name}}}" in quotations(workflow.text):
        return r"[^\n\"“”]{1,500}?"
    if re.fullmatch(NUMBER, given.example):
        return NUMBER
    if not workflow.learned:
        return r"[^\n]{1,200}?"
    # More words than it was taught with may be a further wish, and not a longer value.
    return rf"{_WORD}(?: {_WORD}){{0,{max(len(given.example.split()) - 1, 0)}}}"


def word_for_word(text: str, workflow: Workflow) -> Match | None:
    """The request with other inputs. Case, spacing and the kind of quotation mark may differ."""
    if not re.search(r"\w", REFERENCE.sub("", workflow.text)):
        return None
    slots = {given.name: _slot(workflow, given) for given in workflow.inputs}
    pattern, seen = "", set()
    for number, part in enumerate(REFERENCE.split(workflow.text.strip(" .!?"))):
        is_reference = number % 2 == 1
        if is_reference and part in slots:
            pattern += f"(?P={part})" if part in seen else f"(?P<{part}>{slots[part]})"
            seen.add(part)
        else:
            spelled = re.escape(f"{{{part}}}" if is_reference else re.sub(r"\s+", " ", part))
            pattern += re.sub(f"[{_QUOTE_MARKS}]", f"[{_QUOTE_MARKS}]", spelled)
    if not (found := re.fullmatch(rf"{pattern}[ .!?]*", " ".join(text.split()), re.IGNORECASE)):
        return None
    values = found.groupdict()
    for name, value in values.items():
        if slots[name] == NUMBER:
            values[name] = NUMBER_WORDS.get(value.lower(), value)
    return Match(workflow, values)
