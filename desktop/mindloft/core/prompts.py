"""Side prompts, which are kept by name in the books of ``resources/prompts``."""

import functools
import tomllib

from mindloft.core.folders import RESOURCES


@functools.cache
def _book(name: str) -> dict[str, str]:
    return tomllib.loads((RESOURCES / "prompts" / f"{name}.toml").read_text("utf-8"))


def prompt(name: str, /, **values: object) -> str:
    """``name`` is a book and an entry, as in ``teams.review``."""
    book, _, entry = name.partition(".")
    return _book(book)[entry].format(**values).strip()
