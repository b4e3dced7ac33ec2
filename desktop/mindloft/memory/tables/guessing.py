"""Having a model say which of a table's names a word means."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence

from mindloft.memory.tables.grammar import NO_QUERY, escaped

_PICK_TOKENS, _TOKENS_A_NAME = 50, 40


class NameGuesser(ABC):
    async def pick(self, wanted: str, names: Sequence[str]) -> list[str]:
        """A small model chooses better once it has said what it is looking for."""
        if not (offered := _offered(names)):
            return []
        pattern = rf"[^:\n]{{2,50}}: ({NO_QUERY}|{'|'.join(map(escaped, offered))})"
        text = f"Names: {'; '.join(offered)}\nWanted: {wanted}"
        picked = (await self._complete("picking", text, pattern, _PICK_TOKENS)).partition(":")[2].strip()
        return [offered[picked]] if picked in offered else []

    async def sort(self, kind: str, names: Sequence[str]) -> list[str]:
        """Asked for a list, a small model goes on listing. So the grammar walks it through every name."""
        if not (offered := _offered(names)):
            return []
        pattern = r"\n".join(f"{escaped(name)}: [a-z ]{{2,24}}, (yes|no)" for name in offered)
        text = f"Names: {'; '.join(offered)}\nWanted: {kind}"
        written = await self._complete("sorting", text, pattern, _TOKENS_A_NAME * len(offered))
        picked = [line.partition(":")[0] for line in written.splitlines() if line.strip().endswith("yes")]
        return [offered[name] for name in offered if name in picked]

    @abstractmethod
    async def _complete(self, name: str, text: str, pattern: str, tokens: int) -> str:
        """``name`` is an opening in the book of prompts for tables."""


def _offered(names: Sequence[str]) -> dict[str, str]:
    """By how each is shown."""
    shown = {" ".join(re.sub("[;:]", " ", name).split()): name for name in names}
    return {key: name for key, name in shown.items() if key}
