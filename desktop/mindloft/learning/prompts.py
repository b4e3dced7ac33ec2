"""The short side prompts that learning uses."""

import functools
import tomllib

from mindloft.core.folders import RESOURCES


@functools.cache
def prompt(name: str) -> str:
    return str(tomllib.loads((RESOURCES / "prompts" / "learning.toml").read_text("utf-8"))[name])
