"""Which folder each file belongs in, by what it is about. A file that fits none gets an empty name."""

from collections.abc import Sequence
from pathlib import Path

from mindloft.core.text import fold
from mindloft.desk.contents import Contents
from mindloft.desk.finding import is_in_name
from mindloft.memory.words import words

_NO_TOPIC = "other"
_A_TOPIC = r"[A-Z][a-z]{2,14}( [a-z]{2,14})?"
_MOST_SAMPLED, _MOST_TOPICS = 30, 7
_LEAST_ODDS, _MOST_WORDS = 1.5, 5


async def by_topic(contents: Contents, paths: Sequence[Path], given: Sequence[str]) -> list[str]:
    """With none given, the model names some."""
    topics = list(dict.fromkeys(given or await _name_topics(contents, paths)))
    return [await _choose(contents, path, topics) async for path in contents.one_by_one(paths)]


async def by_field(contents: Contents, paths: Sequence[Path], field: str) -> list[str]:
    """By a value that is read in each, such as its client. One without it may have that in its name."""
    cells = [cell for (cell,) in await contents.fields(paths, [field])]
    values = ["" if cell.doubt or len(words(cell.text)) > _MOST_WORDS else cell.text for cell in cells]
    known = sorted(filter(words, set(values)), key=lambda value: (len(value), value))

    def folder(path: Path, value: str) -> str:
        """Weir and Weir Ltd share a folder."""
        if value:
            return next((name for name in known if f"{fold(value)} ".startswith(f"{fold(name)} ")), value)
        return next((name for name in known if is_in_name(max(words(name)[:2], key=len), path)), "")

    return list(map(folder, paths, values))


async def _name_topics(contents: Contents, paths: Sequence[Path]) -> list[str]:
    sample = paths[:: len(paths) // _MOST_SAMPLED + 1]
    lines = [await contents.describe(path) async for path in contents.one_by_one(sample)]
    said = await contents.ask(
        "topics", "\n".join(lines), rf"{_A_TOPIC}(, {_A_TOPIC}){{1,{_MOST_TOPICS - 1}}}"
    )
    return [name for name in said.split(", ")[:_MOST_TOPICS] if name.casefold() != _NO_TOPIC]


async def _choose(contents: Contents, path: Path, topics: Sequence[str]) -> str:
    """Shown a list, a small model picks by place more than by sense. So each topic is weighed by itself."""
    odds = {topic: await contents.weigh(path, f"something to do with {topic}") for topic in topics}
    best = max(odds, key=odds.__getitem__)
    return best if odds[best] > _LEAST_ODDS else ""
