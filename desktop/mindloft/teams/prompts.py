"""The words that members are prompted with."""

import functools
import tomllib

from mindloft.core.folders import RESOURCES


@functools.cache
def _prompts() -> dict[str, str]:
    return tomllib.loads((RESOURCES / "prompts" / "teams.toml").read_text("utf-8"))


def prompt(name: str, /, **values: object) -> str:
    return _prompts()[name].format(**values).strip()
