"""Requests to remember a fact, to forget one, or to add files.

Rules are sure of these, so no model is asked.
"""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from mindloft.core.events import Shown
from mindloft.core.text import literal, plural
from mindloft.core.widgets import ForgetWidget
from mindloft.memory.documents.store import Document
from mindloft.memory.indexer import Indexer
from mindloft.memory.long_term import LongTerm
from mindloft.memory.memories import draft
from mindloft.memory.scopes import SHARED, of_chat
from mindloft.workspace.situation import Situation

ROUTE = "remember"
_POLITE = (
    r"(?:(?:hey|hi|ok|okay|also|oh|and)[,!]? )?(?:\w+, )?(?:please,? "
    r"|(?P<request>(?:can|could|will|would) you )(?:please )?|i (?:want|need) you to )?"
)
_REMEMBER = re.compile(
    _POLITE
    + r"(?:remember|memori[sz]e|(?:don['’]t|do not) forget|(?:keep|bear) in mind|(?:make a |take )note"
    r"|(?:note|store|save)(?=(?: this)?:))"
    r"(?:(?: this| that| the following)?(?: fact)? ?[:,]\s*| that\s+|\s+)(?P<fact>.+)",
    re.IGNORECASE | re.DOTALL,
)
_NOT_A_FACT = re.compile(r"(when|what|how|who|where|why|if|whether)\b|(me|this|that|it)\W*$", re.IGNORECASE)
_FORGET = re.compile(
    _POLITE + r"forget (?:that |about |what i (?:said|told you) about "
    r")?(?P<fact>(?!it\b|all\b|everything\b)\S+ .+|[A-Z]\w+\.?)",
    re.IGNORECASE,
)
_ADD = re.compile(_POLITE + r"(?:add|index|import|remember|store|save|keep|watch|learn)\b", re.IGNORECASE)
_THE_FILES = re.compile(
    r"\b(this|these|the|attached) (attached )?(files?|documents?|pdfs?|folders?|attachments?)\b"
    r"|\b(this|these|the|attached) (pictures?|photos?|images?|screenshots?|receipts?|recordings?)\b"
    r"|\b(this|these|it)\W*$|\b(to|in) (my|your|the) (library|documents|memory)",
    re.IGNORECASE,
)
_INTO_A_FILE = re.compile(
    r"\b(to|into|in|as|on) (the file |a file (called |named )?)?[\"'“`]?([~/]|\S+\.\w)|\b(list|tasks)\W*$",
    re.IGNORECASE,
)
_PATH_START = re.compile(r"""(?:^|(?<=[\s"'“‘`]))(?:~?/|[A-Za-z]:\\)""")
_MOST_ERRORS = 5
_MOST_PATHS = 200


def parse_fact(text: str) -> str | None:
    match = _REMEMBER.fullmatch(text.strip())
    if not match or _NOT_A_FACT.match(match["fact"]):
        return None
    fact = match["fact"].strip()
    if match["request"]:
        return fact.removesuffix("?") if " that " in match[0][: match.start("fact")] else None
    return None if fact.endswith("?") else fact


def find_paths(text: str) -> list[Path]:
    """The files and folders that a message names by full path.

    A path may hold spaces, so the longest wins.
    """
    paths = []
    for start in (match.start() for match in islice(_PATH_START.finditer(text), _MOST_PATHS)):
        ends = [match.start() for match in re.finditer(r"""[\s"'”’`,.!?]|$""", text[start : start + 400])]
        spellings = (os.path.expanduser(text[start : start + end]) for end in reversed(ends) if end > 2)  # noqa: PTH111
        if found := next((each for each in spellings if os.path.exists(each)), None):  # noqa: PTH110 - never raises
            paths.append(Path(found))
    return paths


@dataclass(frozen=True)
class Remembering:
    long_term: LongTerm
    indexer: Indexer

    async def take(self, situation: Situation) -> bool:
        text = situation.text
        adding = len(text) < 600 and _ADD.match(text) and not _INTO_A_FILE.search(text)
        paths = find_paths(text) if adding else []
        about_files = adding and (
            _THE_FILES.search(text) or (paths and not re.search(r"\b(that|is|are)\b", text))
        )
        attached = await self.long_term.documents.all([of_chat(situation.chat_id)]) if about_files else []
        files = about_files and (paths or situation.attachments or attached)
        fact = None if situation.request.sources_only else parse_fact(text)
        if files:
            return await self.keep(situation, "", [*paths, *situation.attachments], attached)
        if fact:
            return await self.keep(situation, fact, [])
        if len(text) < 300 and (match := _FORGET.fullmatch(text.strip())):
            return await self._offer_to_forget(situation, match["fact"])
        return False

    async def keep(
        self, situation: Situation, fact: str, paths: list[Path], attached: Sequence[Document] = ()
    ) -> bool:
        """Store a fact, or with none add files, and say so."""
        if situation.caller.private:
            return situation.answer(
                ROUTE, "This chat is incognito, so nothing from it is kept. Ask me in an ordinary chat."
            )
        if situation.request.superior and situation.read_outside:
            return situation.answer(
                ROUTE,
                "Nothing was kept. Another agent asked for it after reading outside text, "
                "so it needs your approval: tell me yourself.",
            )
        return await (
            self._remember(situation, fact) if fact else self._add_files(situation, paths, attached)
        )

    async def _remember(self, situation: Situation, fact: str) -> bool:
        memories = self.long_term.memories
        for path in situation.attachments:  # They are read at the chat's next question.
            await self.long_term.shelves.add(path, SHARED, situation.chat_id)
        memory = await memories.add(draft(fact, source=f"message:{situation.turn.question.id}"))
        replaced = " It replaces what you told me before." * bool(await memories.superseded_by(memory))
        return situation.answer(ROUTE, f"I'll remember that.{replaced}")

    async def _offer_to_forget(self, situation: Situation, fact: str) -> bool:
        await self.long_term.index.catch_up(self.long_term.memories, situation.turn.emit)
        found = await self.long_term.recall.relevant(fact, situation.scopes, "", situation.turn.emit)
        if not found:
            return False
        situation.turn.emit(Shown(ForgetWidget(found[0].memory.id)))
        return situation.answer(
            ROUTE, "I found a memory like that. Forgetting cannot be undone, so please confirm it."
        )

    async def _add_files(self, situation: Situation, paths: list[Path], attached: Sequence[Document]) -> bool:
        long_term = self.long_term
        added = [each for path in paths for each in await long_term.shelves.add(path, SHARED)]
        for document in [] if paths else attached:
            await long_term.intake.keep(document, SHARED, situation.turn.emit)
            added.append(document)
        if self.indexer.running and len(added) > 1:
            return situation.answer(
                ROUTE,
                f"I'm reading {plural(len(added), 'file')} into your documents. You can carry on meanwhile.",
            )
        taken = await long_term.intake.take_in(added, situation.turn.emit)
        good, errors = (
            [each for each in taken if not each.error],
            [literal(each.error) for each in taken if each.error],
        )
        what = literal(good[0].name) if len(good) == 1 else plural(len(good), "file")
        lines = [f"I added {what} to your documents."] * bool(good or not errors) + errors[:_MOST_ERRORS]
        return situation.answer(ROUTE, "\n".join(lines))
