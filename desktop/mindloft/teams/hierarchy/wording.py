"""Plans and sub-goals as a model writes them: the grammar for each, and reading what was written."""

import json
from collections.abc import Iterator, Sequence

import msgspec

from mindloft.core.text import shorten
from mindloft.foundation import notation
from mindloft.teams.hierarchy.planning import Aims, Outline, Plan

_LARGEST_GROUP, _MOST_GROUPS = 4, 3
_ROLE = r'"[A-Z][a-z]{2,14} [A-Z][a-z]{2,14}"'
_FAULT = r'fault\("[^"\\\n]{5,140}"\)\n'
_FUNCTIONS = {
    name: {"properties": {argument: {} for argument in arguments}, "required": arguments}
    for name, arguments in (
        ("fault", ["words"]),
        ("group", ["role", "size", "parts"]),
        ("send", ["member", "part"]),
    )
}


def splits(size: int, largest: int = _LARGEST_GROUP, groups: int = _MOST_GROUPS) -> Iterator[list[int]]:
    """The sizes of groups into which a team can be split, the largest group first."""
    if not size:
        yield []
        return
    for first in range(min(size, largest), 0, -1) if groups else ():
        for rest in splits(size - first, first, groups - 1):
            yield [first, *rest]


def part_counts(size: int, available: int) -> range:
    """How many parts a group of that size may take."""
    return range(min(size, available), min(2 * size + 1, available) + 1)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _one_of(parts: Sequence[str]) -> str:
    return f"({'|'.join(notation.literally(_quoted(part)) for part in parts)})"


def plan_pattern(size: int, parts: Sequence[str], *, with_fault: bool) -> str:
    part = _one_of(parts)

    def group(members: int) -> str:
        counts = part_counts(members, len(parts))
        return rf"group\({_ROLE}, {members}, \[{part}(, {part}){{{counts[0] - 1},{counts[-1] - 1}}}\]\)"

    plans = "|".join(r"\n".join(map(group, sizes)) for sizes in splits(size))
    return f"{_FAULT if with_fault else ''}({plans})"


def aims_pattern(names: Sequence[str], parts: Sequence[str]) -> str:
    return r"\n".join(rf"send\({_one_of([name])}, {_one_of(parts)}\)" for name in names)


def write_plan(outlines: Sequence[Outline]) -> str:
    return "\n".join(
        f"group({_quoted(outline.role)}, {outline.size}, [{', '.join(map(_quoted, outline.parts))}])"
        for outline in outlines
    )


def read_plan(text: str, size: int, parts: Sequence[str]) -> Plan | None:
    """None unless it seats everyone and names only those parts. A server is held to no grammar."""
    try:
        calls = notation.parse(text, _FUNCTIONS)
        outlines = [msgspec.convert(call.arguments, Outline) for call in calls if call.tool == "group"]
    except (ValueError, msgspec.ValidationError):
        return None
    if sum(outline.size for outline in outlines) != size:
        return None
    if not all(
        outline.size > 0 and outline.parts and set(outline.parts) <= set(parts) for outline in outlines
    ):
        return None
    faults = [str(call.arguments.get("words", "")) for call in calls if call.tool == "fault"]
    named = [Outline(shorten(outline.role, 40), outline.size, outline.parts) for outline in outlines]
    return Plan(named, shorten(" ".join(faults), 200))


def read_aims(text: str, names: Sequence[str], parts: Sequence[str]) -> Aims | None:
    try:
        calls = [call for call in notation.parse(text, _FUNCTIONS) if call.tool == "send"]
    except ValueError:
        return None
    sent = {str(call.arguments.get("member")): str(call.arguments.get("part")) for call in calls}
    return {name: sent[name] for name in names} if all(sent.get(name) in parts for name in names) else None
