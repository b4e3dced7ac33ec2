"""The stages of routing that need no model: which kind of message this is, and which tools might serve it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from mindloft.core.events import Emit
from mindloft.core.media import is_picture, is_recording
from mindloft.core.tools import Tool
from mindloft.specialists.finder import Finder
from mindloft.specialists.toolbox import Toolbox
from mindloft.workspace.routing.classifier import Classifier
from mindloft.workspace.routing.decision import ADDED, TOOL_FAMILIES, Decision, route_of
from mindloft.workspace.routing.signs import FILE, ORDERING, STORING, read_signs

OFFERED = 3
_CHESS = ("best_move", "board_fact")
_SURE_MARGIN = 0.15
_LEAST_SCORE = 0.3
"""Below this a message resembles none of a label's examples, however far it leads."""
_FITTING_TOOL, _SURELY_FITTING_TOOL = 0.42, 0.62
_EXPLICIT = re.compile(r".{0,40}\b(function|code|script|program|python|remember|memory)\b", re.IGNORECASE)
_ON_A_FILE = re.compile(
    r"\b(?i:read|delete|open|copy|create|(save|write|append|put)\b.*\b(to|in|into|as))( \w+){0,4} "
    r"[\"'“`]?FILE"
)
_PERCEIVE = re.compile(
    r"\b(transcri\w+|listen|hear|read|describe|look|text|says?|said|shows?|what)\b", re.IGNORECASE
)
_KNOWLEDGE = re.compile(r"\b(my (documents|library)|your memory)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Sorter:
    classifier: Classifier
    toolbox: Toolbox
    finder: Finder

    async def sort(
        self, message: str, emit: Emit, whole: str = "", *, names_a_file: bool = False
    ) -> Decision:
        """``whole`` is the full text, where ``message`` is only the ends of a long one.

        ``names_a_file`` says that it names one in a granted folder, which no plain chat could know of.
        """
        signs = read_signs(message)
        if label := await self.classifier.corrected(signs.text):
            decision = Decision(label, "your correction")
            return await self._with_tools(decision, message, emit) if label in TOOL_FAMILIES else decision
        if (signs if whole in ("", message) else read_signs(whole)).code:
            return Decision("code")
        scores = await self.classifier.score(signs.text)
        if signs.position:
            scores = {label: scores[label] for label in (*_CHESS, "remember", "code")}
        else:
            scores = {label: score for label, score in scores.items() if label not in _CHESS}
        decision = _decide(scores)
        if STORING.match(message):
            decision = Decision("remember")
        elif (names_a_file or _ON_A_FILE.search(signs.text)) and decision.label not in (
            "code",
            "remember",
            "todo",
        ):
            decision = Decision("files", "classifier")
        return decision if signs.position else await self._with_tools(decision, message, emit)

    async def _with_tools(self, decision: Decision, message: str, emit: Emit) -> Decision:
        family = next((each for each in (decision.label, decision.rival) if each in TOOL_FAMILIES), None)
        everything = await self.toolbox.all()
        groups = (family, "memory" if family and _KNOWLEDGE.search(message) else None)
        own = [
            tool
            for tool, _ in await self._rank(
                message, [each for each in everything if each.group in groups], emit
            )
        ]
        if senses := _senses_for(message, everything):
            wanted = {each.name: each for each in [*senses, *own]}
            return Decision("files", "classifier", tuple(wanted.values())[:OFFERED])
        added = await self._rank(
            message, [each for each in everything if each.group.startswith("source:")], emit
        )
        named = [each for each in everything if _is_named(each, message)]
        open_to_tools = decision.label != "smalltalk" and (
            decision.route in ("chat", "tool") or decision.rival
        )
        fits = added and added[0][1] > (_FITTING_TOOL if open_to_tools else _SURELY_FITTING_TOOL)
        fits = fits and not (decision.route in ("code", "remember") and _EXPLICIT.match(message))
        if not named and not fits:
            return replace(decision, tools=tuple(own[:OFFERED]))
        best = [tool for tool, _ in added] if fits else []
        tools = {each.name: each for each in [*named, *best[:2], *own[:1], *best[2:]]}
        return Decision(ADDED, "rule" if named else "classifier", tuple(tools.values())[:OFFERED])

    async def _rank(self, message: str, tools: Sequence[Tool], emit: Emit) -> list[tuple[Tool, float]]:
        by_name = {each.name: each for each in tools}
        matches = await self.finder.rank(message, tools, emit)
        return [(by_name[each.name], each.score) for each in matches]


def _is_named(tool: Tool, message: str) -> bool:
    """A name that is also a plain word counts only in an order to use one of the user's own tools."""
    if re.search("[_A-Z]", tool.name):
        return tool.name in re.findall(r"(?<![\w.-])[\w.-]*\w", message)
    order = ORDERING.match(message)
    return bool(order and order[1] == tool.name and tool.group.startswith("source:"))


def _senses_for(message: str, tools: Sequence[Tool]) -> list[Tool]:
    """A recording or a picture that is named to be heard or looked at, and not to be moved or copied."""
    files = FILE.findall(message) if _PERCEIVE.search(message) else []
    names = ["transcribe_audio"] * any(map(is_recording, files))
    names += ["read_image_text", "describe_image"] * any(map(is_picture, files))
    return [each for each in tools if each.name in names]


def _decide(scores: dict[str, float]) -> Decision:
    """Only a weak lead over plain chat, or between two other routes, is worth asking the model about."""
    if "chat" in scores:
        lesser, greater = sorted(("chat", "smalltalk"), key=lambda label: scores[label])
        scores = scores | {greater: scores[greater] + max(scores[lesser], 0)}
        scores = {
            label: score
            for label, score in scores.items()
            if score > _LEAST_SCORE or route_of(label) == "chat"
        }
    first, *rest = sorted(scores, key=lambda label: -scores[label])
    second = next((label for label in rest if route_of(label) != route_of(first)), "")
    margin = _SURE_MARGIN / 3 if route_of(first) == "chat" else _SURE_MARGIN
    return Decision(
        first, "classifier", rival=second if second and scores[first] - scores[second] < margin else ""
    )
