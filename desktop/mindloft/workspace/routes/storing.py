"""A request to store something that the router recognised but the rules for "Remember that" did not."""

import re
from dataclasses import dataclass

from mindloft.core.text import literal
from mindloft.workspace.routes.remembering import ROUTE, Remembering, find_paths
from mindloft.workspace.routing.signs import FILE, STORING
from mindloft.workspace.situation import Situation

_STORE = (
    r"(add|save|store|put|keep|record|log|note|insert|load|enter|import|upload|ingest|index|update"
    r"|learn|commit|include|feed)"
)
_ASKS = re.compile(rf"(\w+,? ){{0,4}}{_STORE}\b", re.IGNORECASE)
_FACT = re.compile(
    r"[^:\n]{0,120}(?::|\?(?= )| - )\s*(?P<after>.+)|.{0,80}?[\"“](?P<quoted>.+)[\"”].{0,60}"
    r"|.{0,60}? that (?P<clause>.+?)(?: (?:in|into|to) (?:your|the) (?:\w+ ){0,2}(?:memory|records"
    r"|database|knowledge(?: base)?)\W*)?",
    re.DOTALL,
)


@dataclass(frozen=True)
class Storing:
    remembering: Remembering

    async def take(self, situation: Situation) -> bool:
        """Only an explicit request stores anything. A mere statement is left to the "Remember this?" card."""
        if situation.decision.route != ROUTE or not (
            _ASKS.match(situation.text) or STORING.match(situation.text)
        ):
            return False
        match = _FACT.fullmatch(situation.text)
        fact = next((each for each in match.groups() if each), "").strip() if match else ""
        if paths := [*find_paths(situation.text), *situation.attachments]:
            return await self.remembering.keep(situation, "", paths)
        if file := FILE.fullmatch(fact.strip("\"'.")) if fact else FILE.search(situation.text):
            return situation.answer(
                ROUTE, f"I cannot find {literal(file[0])}. Give its full path, or attach it."
            )
        if not fact:
            return situation.answer(ROUTE, "What should I keep? Start your message with “Remember that”.")
        return await self.remembering.keep(situation, fact, [])
