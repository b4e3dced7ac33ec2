"""Picking a tool by its plain name."""

from collections.abc import Sequence

from mindloft.core.tools import Tool
from mindloft.specialists.families import FAMILIES
from mindloft.specialists.titles import tool_title
from mindloft.ui.kit.controls import Choice

_FAMILY_OF = {group: family for family, groups in FAMILIES.items() for group in groups}


def is_built_in(tool: Tool) -> bool:
    return tool.group in _FAMILY_OF


def offer_tools(choice: Choice, tools: Sequence[Tool], current: str) -> None:
    """By family. ``current`` is offered even if it was removed, so that opening a form changes nothing."""
    groups: dict[str, list[tuple[str, object]]] = {"": [("Choose a tool", "")]}
    if current and all(tool.name != current for tool in tools):
        groups[""].append((tool_title(current), current))
    for family in (*FAMILIES, "Your own"):
        if own := [tool for tool in tools if _FAMILY_OF.get(tool.group, "Your own") == family]:
            groups[family] = [(tool_title(tool.name), tool.name) for tool in own]
    choice.offer_groups(groups, current)
