"""Side prompts, which are kept by name in the books of ``resources/prompts``."""

import functools
import tomllib
from typing import Any

from mindloft.core.folders import RESOURCES
from mindloft.core.language import current
from mindloft.core.thought import Entry, Section, Thought


@functools.cache
def _book(name: str) -> dict[str, Any]:
    return tomllib.loads((RESOURCES / "prompts" / f"{name}.toml").read_text("utf-8"))


def prompt(name: str, /, **values: object) -> str:
    """``name`` is a book and an entry, as in ``teams.review``."""
    book, _, entry = name.partition(".")
    return str(_book(book)[entry]).format(**values).strip()


def opening(name: str) -> Thought:
    """An entry's instructions, and then its examples as turns."""
    book, _, entry = name.partition(".")
    own, source = _book(book)[entry], f"prompt:{book}"
    entries = [Entry.of("system", Section.INSTRUCTIONS, own["instructions"], source)]
    for given, answer in own["examples"]:
        entries.append(Entry.of("user", Section.INSTRUCTIONS, given, source))
        entries.append(Entry.of("assistant", Section.INSTRUCTIONS, answer, source))
    return tuple(entries)


def in_users_language(instruction: str, name: str = "") -> str:
    """The translation of the instruction with that name, or else the instruction and the language to use."""
    if current() == "en":
        return instruction
    translated = _book("translated")[current()]
    return str(translated.get(name, f"{instruction} {translated['any']}"))
