"""What a planner is shown: a fixed opening, and the examples and functions that are nearest to its goal."""

import functools
import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

from mindloft.core.calls import ToolSpec
from mindloft.core.events import Emit
from mindloft.core.folders import RESOURCES
from mindloft.core.tools import Tool
from mindloft.memory.words import stems
from mindloft.specialists.finder import Finder
from mindloft.workspace.plans.language import ANSWER, ASK_MODEL, ASK_USER, CANNOT
from mindloft.workspace.plans.mentions import FILE_NAME, QUOTED, gist

_CORE = (
    *("read_file", "write_file", "append_file", ANSWER, ASK_MODEL, ASK_USER, CANNOT),
    *("keep_lines", "filter_rows", "get_columns", "total", "calculator"),
)
"""The last five are a step on the way in goals of every kind, whose words seldom point to them."""
_NEAREST_EXAMPLES, _NEAREST_FUNCTIONS = 6, 10
_LEAST_LIKENESS, _LEAST_KNOWN_WORDS = 0.45, 0.5
_MOST_EXTRAS, _EXTRAS_FOR_A_PART, _EXTRA_LIKENESS = 4, 2, 0.35
_CLAUSE_END = re.compile(r"[,;.!?]\s|\n")
_MOST_CLAUSES = 6


@dataclass(frozen=True)
class Example:
    files: str
    goal: str
    plan: str

    @property
    def functions(self) -> set[str]:
        return set(re.findall(r"(\w+)\(", self.plan))


@dataclass(frozen=True)
class Primer:
    instructions: str
    functions: dict[str, str]
    """The standard ones, each with the remark that follows its signature."""
    examples: list[Example]
    bank: list[Example]


@functools.cache
def primer() -> Primer:
    return msgspec.convert(tomllib.loads((RESOURCES / "prompts" / "plan.toml").read_text("utf-8")), Primer)


@dataclass(frozen=True)
class Neighbours:
    """Each list has the nearest first."""

    examples: list[Example]
    functions: list[str]
    familiar: bool
    """Whether the goal is like enough to the examples for that order to be trusted."""

    def shown(self, tries: int) -> list[Example]:
        """The nearest comes last. Each new try keeps it, and is shown others beside it."""
        best, *rest = (example for example in self.examples if example not in primer().examples)
        return [*rest[max(tries * 2 - 1, 0) : tries * 2 + 1], best]

    def offered(self, tries: int) -> list[str]:
        """Offered every function at once, a small model reaches for needless ones. Each try gets more."""
        if not self.familiar:
            return list(primer().functions)
        names = {*_CORE, *self.functions[: _NEAREST_FUNCTIONS * (tries + 1)]}
        for example in [*self.examples[: _NEAREST_EXAMPLES * (tries + 1)], *self.shown(tries)]:
            names |= example.functions
        return [name for name in primer().functions if name in names]


async def find_neighbours(
    finder: Finder, goal: str, examples: Sequence[Example], tools: Sequence[Tool], emit: Emit
) -> Neighbours:
    specs = [ToolSpec(str(number), gist(example.goal), {}) for number, example in enumerate(examples)]
    ours = all(example in primer().bank or example in primer().examples for example in examples)
    ranked = await finder.rank(gist(goal), specs, emit, keep=ours)  # Nothing of the user's words is stored.
    standard = [tool.spec for tool in tools if tool.name in primer().functions and tool.name not in _CORE]
    functions = await finder.rank(gist(goal), standard, emit)
    nearest = [examples[int(match.name)] for match in ranked]
    familiar = ranked[0].score >= _LEAST_LIKENESS and _is_in_their_language(goal, examples)
    return Neighbours(nearest, [match.name for match in functions], familiar)


def _is_in_their_language(goal: str, examples: Sequence[Example]) -> bool:
    """The embedder knows only English, and finds any two goals alike that name the same kinds of file."""
    known = set(stems(" ".join(example.goal for example in examples)))
    own = stems(FILE_NAME.sub(" ", QUOTED.sub(" ", goal)))
    return sum(word in known for word in own) >= _LEAST_KNOWN_WORDS * len(own)


async def find_extras(finder: Finder, goal: str, tools: Sequence[Tool], emit: Emit) -> list[Tool]:
    """Tools beyond the standard ones, where they are among the very nearest to some part of the goal."""
    standard = primer().functions
    rivals = {tool.name: tool for tool in tools if tool.name in standard or tool.group != "files"}
    specs = [tool.spec for tool in rivals.values()]
    scores: dict[str, float] = {}
    for part in _parts(gist(goal)):
        for match in (await finder.rank(part, specs, emit))[:_EXTRAS_FOR_A_PART]:
            if match.name not in standard and match.score >= _EXTRA_LIKENESS:
                scores[match.name] = max(match.score, scores.get(match.name, 0.0))
    return [rivals[name] for name in sorted(scores, key=lambda name: -scores[name])[:_MOST_EXTRAS]]


def _parts(goal: str) -> list[str]:
    """The whole, its clauses and its halves, since one wish drowns out another."""
    words = goal.split()
    halves = [" ".join(words[: len(words) // 2]), " ".join(words[len(words) // 2 :])]
    parts = [goal, *_CLAUSE_END.split(goal)[:_MOST_CLAUSES], *halves]
    return [part for part in dict.fromkeys(parts) if part.strip()]
