"""From the calls that a model wrote to those that the tools take."""

from collections.abc import Sequence

from mindloft.core.calls import Invocation
from mindloft.workspace.plans.mentions import is_same


def completed(calls: Sequence[Invocation], given: dict[str, str]) -> list[Invocation]:
    """Saving under another name is copying the file, and then editing the copy."""
    made, path = [], given.get("path", "")
    names = [str(call.arguments.get("to", "")) for call in calls if call.tool == "save_as"]
    is_filled = any(call.tool == "fill_template" for call in calls)
    if names and not is_filled and not is_same(names[-1], path):
        made.append(Invocation("copy_file", {"path": path, "to": names[-1]}))
        given = given | {"path": names[-1]}
    for call in _from_the_end([call for n, call in enumerate(calls) if call not in calls[:n]]):
        arguments = given | call.arguments
        if call.tool == "replace_in_file":
            arguments.pop("sheet", None)
        if call.tool != "save_as":
            made.append(Invocation(call.tool, arguments))
    return made


def _from_the_end(calls: list[Invocation]) -> list[Invocation]:
    """Paragraphs' numbers are those that the model was shown, so the later ones are dealt with first."""

    def number(call: Invocation) -> int:
        place = str(call.arguments.get("which") or call.arguments.get("after"))
        return int(place) if place.isdecimal() else 0

    numbered = [call for call in reversed(calls) if number(call)]
    numbered.sort(key=lambda call: (-number(call), "which" in call.arguments))
    return [*numbered, *(call for call in calls if not number(call))]
