"""Words of a goal to which nothing in its plan answers.

Most ask for work that no standard function does, so another plan would be no better. The plan may still be
right, so it runs, and the user is asked to check the result.
"""

import re
from collections.abc import Iterator

from mindloft.memory.words import content_words, stem, stems, words
from mindloft.workspace.plans.flow import WRITING, Flow, literals
from mindloft.workspace.plans.planning import ASK_MODEL
from mindloft.workspace.plans.reading import Reading, vocabulary

_BESIDES = re.compile(
    r"\b(?:without|followed by|preceded by|along with|together with|next to|beside)"
    r"(?: (?:the|an?|any|its|their|each))? ([a-z]+)"
)


def leftover(reading: Reading, flow: Flow) -> str:
    """The first such words, or nothing."""
    tools = {each.tool for each in flow.tasks}
    if ASK_MODEL in tools:  # What it finds is checked against its text, and what it writes by the user.
        return ""
    columns = [name for sheet in flow.all_sheets for name in sheet.names]
    given = [
        text
        for each in flow.tasks
        for name, text in literals(each)
        if name not in ("to", "name") and (name != "path" or each.tool not in WRITING)
    ]
    known = set(stems(" ".join([*columns, *given])))
    found = [*_nuances(reading, tools), *_besides(reading, tools), *_other_units(reading, flow, tools)]
    return next((each for each in found if not _is_among(each, known)), "")


def _is_among(phrase: str, known: set[str]) -> bool:
    return bool(own := content_words(phrase) - {"per", "every"}) and own <= known


def _nuances(reading: Reading, tools: set[str]) -> Iterator[str]:
    for nuance in vocabulary().nuances:
        if not tools & set(nuance.tools):
            yield from reading.all_it_says(nuance.words)


def _besides(reading: Reading, tools: set[str]) -> Iterator[str]:
    """Something that is to be added to each line, or left off it."""
    known = vocabulary()
    done = [known.warrants[each] for each in tools & {"unique_lines", "drop_blank_lines"}]
    for word in _BESIDES.findall(reading.prose):
        if stem(word) not in known.things and not any(re.fullmatch(each, word) for each in done):
            yield word


def _other_units(reading: Reading, flow: Flow, tools: set[str]) -> Iterator[str]:
    """Hours, where the column holds minutes and nothing is converted."""
    if tools & {"calculator", "add_column"}:
        return
    held = {word for each in flow.tasks for word in words(str(each.arguments.get("column", "")))}
    for family in vocabulary().units:
        units = [each for each in family if any(re.fullmatch(each, word) for word in held)]
        if units:
            yield from filter(None, (reading.says(each) for each in family if each not in units))
