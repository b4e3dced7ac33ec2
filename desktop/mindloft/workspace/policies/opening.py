"""The guided policy's fixed opening: the everyday functions, and example conversations."""

import functools
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass

from mindloft.core.folders import RESOURCES
from mindloft.core.thought import Entry, Role, Section, Thought
from mindloft.foundation import notation

NEW_CONVERSATION = "(New conversation)\n"
RESULT_LABEL = "Result: "
_SOURCE = "prompt:guided"


@dataclass(frozen=True)
class _Book:
    instructions: str
    functions: dict[str, str]
    examples: list[dict[str, list[list[str]]]]


@functools.cache
def _book() -> _Book:
    return _Book(**tomllib.loads((RESOURCES / "prompts" / "guided.toml").read_text("utf-8")))


def everyday_names() -> list[str]:
    return list(_book().functions)


def is_example(written: str) -> bool:
    return any(calls == written for example in _book().examples for _, calls, _ in example["turns"])


def opening(functions: notation.Functions, examples: int | None = None) -> Thought:
    """With the first so many ``examples``, where a context is too small for them all."""
    book = _book()
    lines = []
    for name, remark in book.functions.items():
        schema = functions[name]
        call = f"{name}({', '.join(notation.positional(schema))})"
        lines.append(f"{call}  # {remark}" if remark else call)
    system = _entry("system", f"{book.instructions}\n\n" + "\n".join(lines))
    return (system, *(entry for example in book.examples[:examples] for entry in _entries(example["turns"])))


def _entries(turns: list[list[str]]) -> Iterator[Entry]:
    before = NEW_CONVERSATION
    for message, calls, outcome in turns:
        yield _entry("user", f"{before}User: {message}" if message else before.rstrip())
        yield _entry("assistant", calls)
        before = "".join(f"{RESULT_LABEL}{line}\n" for line in outcome.splitlines())


def _entry(role: Role, text: str) -> Entry:
    return Entry.of(role, Section.INSTRUCTIONS, text, _SOURCE)
