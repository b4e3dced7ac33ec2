"""The Berkeley Function Calling Leaderboard's items as OpenAI requests, and its rule for a right call."""

import json
import random
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

FILES = {"simple": "simple_python", "multiple": "multiple", "irrelevance": "irrelevance"}
_TYPES = {"dict": "object", "float": "number", "tuple": "array"}
Call = tuple[str, Any]


@dataclass(frozen=True)
class Item:
    id: str
    messages: list[dict[str, str]]
    functions: list[dict[str, Any]]
    truth: list[dict[str, dict[str, list[Any]]]]

    @property
    def tools(self) -> list[dict[str, Any]]:
        return [{"type": "function", "function": each} for each in self.functions]

    def is_right(self, calls: list[Call]) -> bool:
        if not self.truth or len(calls) != 1:
            return not self.truth and not calls
        ((name, accepted),) = self.truth[0].items()
        return calls[0][0] == name and _matches(calls[0][1], accepted)


def load(data: Path, category: str) -> list[Item]:
    """In a seeded order, of which the full run takes the start and the quick run the end."""
    lines = (data / "bfcl" / f"{FILES[category]}.jsonl").read_text("utf-8").splitlines()
    items = [
        Item(row["id"], row["question"][0], _as_json_schema(row["function"]), row["ground_truth"])
        for row in map(json.loads, lines)
    ]
    random.Random(0).shuffle(items)
    return items


def _as_json_schema(node: Any) -> Any:
    if isinstance(node, list):
        return [_as_json_schema(each) for each in node]
    if not isinstance(node, dict):
        return node
    return {
        key: _TYPES.get(value, value) if key == "type" and isinstance(value, str) else _as_json_schema(value)
        for key, value in node.items()
        if (key, value) != ("type", "any")
    }


def _matches(value: Any, accepted: Any) -> bool:
    """Strings are compared without case, spaces or some punctuation. An empty one marks an optional key."""
    if isinstance(accepted, dict):
        return (
            isinstance(value, dict)
            and set(value) <= set(accepted)
            and all(
                any(_matches(value[key], each) for each in options) if key in value else "" in options
                for key, options in accepted.items()
            )
        )
    if isinstance(accepted, list):
        return isinstance(value, list) and len(value) == len(accepted) and all(map(_matches, value, accepted))
    if isinstance(accepted, str):
        return isinstance(value, str) and _plain(value) == _plain(accepted)
    return bool(value == accepted) and isinstance(value, bool) == isinstance(accepted, bool)


def _plain(text: str) -> str:
    return re.sub(r"[ ,./\-_*^]", "", text).lower().replace("'", '"')
