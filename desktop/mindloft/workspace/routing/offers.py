"""Which tools a model is offered for a message. A small one cannot choose among them all."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from mindloft.core.media import is_picture, is_recording
from mindloft.core.schemas import properties
from mindloft.core.tools import Tool
from mindloft.core.widgets import FormWidget
from mindloft.specialists.families import unavailable
from mindloft.specialists.finder import Finder
from mindloft.specialists.toolbox import Toolbox
from mindloft.workspace.policies.clerking import follows_a_text_file
from mindloft.workspace.policies.opening import everyday_names
from mindloft.workspace.routing.labels import family_for, family_of
from mindloft.workspace.routing.signs import FILE, LINK, ORDERING
from mindloft.workspace.situation import Situation
from mindloft.workspace.verify.figures import figures_in

_NEVER_OFFERED = (
    *("forget_memory", "search_documents", "search_memory"),
    *("undo_file_change", "undo_event_change", "run_python"),
)
"""Unless the message names them. ``forget``, ``look_up``, ``undo`` and the coding policy stand for these."""
_MOST_OWN, _MOST_BUILT_IN = 3, 3
_POSSIBLE, _LIKELY, _PROBABLE = 0.02, 0.15, 0.3
_TRACE, _CERTAIN = 0.01, 0.9
_WITH_SUMS = ("calculator", "documents", "follow_up", "units", "files")
_CLOSE = 0.25
_RULED_OUT = 0.12
_FITTING, _SURELY_FITTING = 0.42, 0.62


@dataclass(frozen=True)
class Offer:
    everyday: Sequence[Tool]
    others: Sequence[Tool]
    """Those beyond the everyday ones that bear on this message or the turns before it."""
    possible: frozenset[str]
    """The families that the message or the turns before it give any reason to use."""
    may_change: bool
    """False for a question or a remark, on which a small model is apt to act."""
    ordered: bool
    """Whether the message is the documented "Use NAME…", after which a model would invent the result."""
    only_files_answer: bool
    """Whether it is a question about the user's documents, and asks for nothing else."""

    @property
    def tools(self) -> list[Tool]:
        return [*self.others, *self.everyday]

    def permits(self, tool: Tool) -> bool:
        """``forget`` changes nothing yet, but it is a step towards that."""
        return self.may_change or not (tool.rules.changes or tool.name == "forget")


@dataclass(frozen=True)
class Offers:
    toolbox: Toolbox
    finder: Finder

    async def called_for(self, situation: Situation) -> list[Tool]:
        """The tools that the message names, and the user's own that fit it, which no label knows of."""
        everything = await self.toolbox.all()
        named = [tool for tool in everything if _is_named(tool, situation.asked)]
        own = [tool for tool in everything if tool.group.startswith("source:")]
        ranked = await self._ranked(situation, own)
        taken_for_code = situation.reading.label in ("code", "remember")
        floor = _SURELY_FITTING if taken_for_code else _FITTING
        fitting = [tool for tool, _ in ranked[:_MOST_OWN]] if ranked and ranked[0][1] > floor else []
        return _distinct([*named, *fitting])

    async def make(self, situation: Situation, called_for: Sequence[Tool], *, whole_families: bool) -> Offer:
        """``whole_families`` gives every tool of a likely family, and not only the few that fit best."""
        tools = {tool.name: tool for tool in await self.toolbox.all() if tool.is_offered}
        everyday = [tools[name] for name in everyday_names() if name in tools]
        recent = [tools[name] for name in _recently_used(situation) if name in tools]
        odds = _odds_of_families(situation)
        floor = _LIKELY if whole_families else _PROBABLE
        candidates = [
            tool
            for tool in tools.values()
            if odds[family_of(tool)] > floor and tool.name not in _NEVER_OFFERED
        ]
        fitting = candidates if whole_families else await self._best(situation, candidates)
        usable = [
            tool
            for tool in [*(tool for tool in recent if properties(tool.parameters)), *fitting]
            if tool.name not in _NEVER_OFFERED and not unavailable(tool, situation.context)
        ]
        others = [tool for tool in _distinct([*called_for, *usable]) if tool not in everyday]
        may_change = bool(called_for) or _may_ask_for_a_change(situation)
        possible = _possible_families(situation, recent, everyday, may_change=may_change)
        possible |= {family_of(tool) for tool in called_for}
        order = ORDERING.match(situation.asked)
        ordered = any(order and order[1] == tool.name for tool in called_for)
        after_files = any(tool.group == "files" for tool in recent)
        only_files = not (called_for or after_files) and _asks_only_of_files(situation)
        return Offer(everyday, others, frozenset(possible), may_change, ordered, only_files)

    async def _best(self, situation: Situation, tools: Sequence[Tool]) -> list[Tool]:
        """A small model is drawn to what stands next to the message, so it must outrank the everyday."""
        ranked = (await self._ranked(situation, tools))[:_MOST_BUILT_IN]
        close = [tool for tool, score in ranked if score > _CLOSE]
        if situation.reading.may_have_several and FILE.search(situation.asked):
            return close  # Each request may want another tool.
        return list(takewhile(lambda tool: tool.name not in everyday_names(), close))

    async def _ranked(self, situation: Situation, tools: Sequence[Tool]) -> list[tuple[Tool, float]]:
        by_name = {tool.name: tool for tool in tools}
        matches = await self.finder.rank(situation.asked, tools, situation.turn.emit)
        return [(by_name[match.name], match.score) for match in matches]


def _asks_only_of_files(situation: Situation) -> bool:
    reading = situation.reading
    wants_more = reading.share("reminders", "todo", "remember", "files", "calendar", "cannot") > _LIKELY
    return bool(situation.documents) and reading.label == "documents" and not wants_more


def _may_ask_for_a_change(situation: Situation) -> bool:
    """The classifier sees one message, so it cannot judge an answer to a question."""
    reading = situation.reading
    answers = situation.was_asked and reading.label not in ("no", "chat")
    fills_a_form = situation.was_asked and situation.recent[-1].widgets and reading.label != "no"
    return reading.may_act or answers or bool(fills_a_form) or not situation.is_users_own


def _possible_families(
    situation: Situation, recent: Sequence[Tool], everyday: Sequence[Tool], *, may_change: bool
) -> set[str]:
    reading, odds = situation.reading, _odds_of_families(situation)
    least = max(_POSSIBLE, _RULED_OUT * reading.share(reading.label) ** 2)
    if reading.may_have_several:  # The longer request takes most of the odds.
        least = _TRACE
    possible = {family for family, share in odds.items() if share > least}
    if reading.may_have_several:
        possible |= {"calculator", "units", "dates", "calendar"}
    if figures_in(situation.text) or reading.share(*_WITH_SUMS) > _POSSIBLE:
        possible.add("calculator")
    if reading.share("calendar", "web", "cannot") < _CERTAIN:
        possible |= {family_of(tool) for tool in recent}
    after_documents = situation.previous and situation.previous.route == "documents"
    refers_to_words = not recent and reading.share("follow_up", "yes") > _LIKELY
    if refers_to_words and (may_change or not after_documents):  # The odds say nothing of what it needs.
        possible |= {family_of(tool) for tool in everyday}
    return possible


def _odds_of_families(situation: Situation) -> dict[str, float]:
    """A file's name or a link in the message is a fact, and counts whatever the classifier makes of it."""
    odds: dict[str, float] = defaultdict(float)
    for label, share in situation.reading.odds.items():
        odds[family_for(label)] += share
    files = [*FILE.findall(situation.asked), *(path.name for path in situation.attachments)]
    if files or ("desk" in situation.wishes and follows_a_text_file(situation)):
        odds["files"] = 1
    if any(is_picture(name) or is_recording(name) for name in files):
        odds["senses"] = 1
    if LINK.search(situation.asked):
        odds["web"] = odds["files"] = 1
    return odds


def _recently_used(situation: Situation) -> list[str]:
    replies = situation.recent[-4:]
    asked_about = [w.tool for reply in replies for w in reply.widgets if isinstance(w, FormWidget)]
    return [*asked_about, *(call.tool for reply in replies for call in reply.calls[-2:])]


def _is_named(tool: Tool, message: str) -> bool:
    """A built-in tool whose name is a plain word, such as ``total``, is not named by that word."""
    distinctive = re.search("[_A-Z]", tool.name) or tool.group.startswith("source:")
    return bool(distinctive) and tool.name in re.findall(r"(?<![\w.-])[\w.-]*\w", message)


def _distinct(tools: Sequence[Tool]) -> list[Tool]:
    return list({tool.name: tool for tool in tools}.values())
