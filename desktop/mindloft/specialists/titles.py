"""What tools and their inputs are called where people read of them."""

import functools
import re
import tomllib

from mindloft.core.folders import RESOURCES


@functools.cache
def titles() -> dict[str, dict[str, str]]:
    return tomllib.loads((RESOURCES / "tool_titles.toml").read_text("utf-8"))


def tool_title(name: str) -> str:
    return titles()["tools"].get(name) or in_words(name)


def input_title(name: str) -> str:
    return titles()["inputs"].get(name) or in_words(name)


def in_words(name: str) -> str:
    """``getPetById`` and ``get_pet_by_id`` both become "Get pet by id"."""
    return re.sub(r"[_-]+|(?<=[a-z])(?=[A-Z])", " ", name).strip().capitalize() or name
