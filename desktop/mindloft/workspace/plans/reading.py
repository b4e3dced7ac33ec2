"""What rules can read from a goal's words: the work that it calls for, the things that it names, and its
bans.
"""

import functools
import re
import tomllib
from dataclasses import dataclass

import msgspec

from mindloft.core.folders import RESOURCES
from mindloft.memory.words import stems
from mindloft.workspace.plans.surroundings import FILE_NAME, file_names

QUOTED = re.compile(r'"([^"\n]+)"|“([^”\n]+)”|(?<!\w)[\'‘]([^\'’\n]+)[\'’](?!\w)|`([^`\n]+)`')

_BAN = re.compile(
    r"\b(?:(?:do not|don['’]t|never|without) (?:chang|modif|edit|delet|remov|touch|overwrit|alter|mov)\w*"
    r"|leav(?:e|ing)\b(?! out)|keep(?:ing)?(?=(?:[^,.;]|\.\w)*\b(?:as (?:it is|they are)|unchanged"
    r"|intact|originals?)\b))"
    r"(?:[^,.;\n]|\.\w)*",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Demand:
    """Words in a goal, and the tools of which a plan must then use one."""

    words: str
    tools: list[str]
    ask: str


@dataclass(frozen=True)
class Nuance:
    """Words that change what is wanted, and any tools that could answer to them."""

    words: str
    tools: tuple[str, ...] = ()


@dataclass(frozen=True)
class Vocabulary:
    demands: list[Demand]
    nuances: list[Nuance]
    units: list[list[str]]
    """Those that measure the same thing are listed together."""
    quantities: str
    warrants: dict[str, str]
    """For each tool, words that suggest it. They narrow a local model's first tries, and refuse no plan."""
    openers: frozenset[str]
    measures: frozenset[str]
    things: frozenset[str]
    plain: frozenset[str]
    high: str
    low: str
    ascending: str
    descending: str
    negation: str


@functools.cache
def vocabulary() -> Vocabulary:
    data = tomllib.loads((RESOURCES / "routing" / "goals.toml").read_text("utf-8"))
    return msgspec.convert(
        data | {key: data[key].split() for key in ("openers", "measures", "things", "plain")}, Vocabulary
    )


class Reading:
    def __init__(self, goal: str) -> None:
        self.text = goal
        self.bans = _BAN.findall(goal)
        self.wanted = _BAN.sub(" ", goal)
        """The goal without what it forbids."""
        self.files = list(dict.fromkeys(file_names(self.wanted)))
        quotes = ["".join(each) for each in QUOTED.findall(self.wanted)]
        self.quotes = [
            each for each in quotes if not FILE_NAME.fullmatch(each) and not each.startswith("assert ")
        ]
        marked = QUOTED.sub(lambda match: "\0" if FILE_NAME.fullmatch(match[0][1:-1]) else "\1", self.wanted)
        self.prose = FILE_NAME.sub("\0", marked).lower().replace("\0", "FILE").replace("\1", "QUOTE")
        """In lower case, with FILE and QUOTE for what it names."""
        self.stems = stems(" ".join([self.prose, *self.quotes]))

    def suggests(self, tool: str) -> bool:
        """Whether the goal has a word for this tool, or the tool needs none."""
        words = vocabulary().warrants.get(tool)
        return words is None or bool(self.says(words))

    def mentions(self, words: str) -> bool:
        return bool(stems(words)) and f" {' '.join(stems(words))} " in f" {' '.join(self.stems)} "

    def says(self, pattern: str) -> str:
        """The first words that fit, or nothing."""
        return next(iter(self.all_it_says(pattern)), "")

    def all_it_says(self, pattern: str) -> list[str]:
        return [match[0] for match in re.finditer(rf"(?<!\w)(?:{pattern})(?!\w)", self.prose)]

    @property
    def gist(self) -> str:
        """With only the kind of each file, by which goals are compared."""
        return FILE_NAME.sub(lambda match: f"a {match[0].rpartition('.')[2]} file", self.wanted)

    @property
    def protected(self) -> list[str]:
        return [name for ban in self.bans for name in file_names(ban)]
