"""Memory and documents as tools, for chains that need what they hold."""

from dataclasses import dataclass

from mindloft.core.declaring import Parameters, declare
from mindloft.core.events import Notice
from mindloft.core.tools import Result, RunContext, Tool
from mindloft.memory.long_term import LongTerm
from mindloft.memory.memories import draft
from mindloft.memory.scopes import seen_by

_MOST_PASSAGES = 3
_SEARCH_S = 300.0
"""The search models may have to be downloaded."""


class Recall(Parameters):
    """Look up what the user has told you before."""

    query: str


class Remember(Parameters):
    """Keep a fact in long-term memory."""

    fact: str


class Search(Parameters):
    """Find passages in the user's library of documents."""

    query: str


@dataclass(frozen=True)
class Knowledge:
    long_term: LongTerm

    def tools(self) -> list[Tool]:
        traits = {"composed": ("query",), "timeout_s": _SEARCH_S}
        return [
            declare("search_memory", Recall, self.recall, "memory", effect="none", **traits),
            declare("remember", Remember, self.remember, "memory", effect="remember"),
            declare("search_documents", Search, self.search, "memory", effect="read", **traits),
        ]

    async def recall(self, given: Recall, context: RunContext) -> Result:
        long_term, scopes = self.long_term, seen_by(context.agent_id, context.chat_id or "")
        await long_term.index.catch_up_for(long_term.memories, given.query, scopes, context.emit)
        found = await long_term.recall.relevant(given.query, scopes, "", context.emit)
        return Result("\n".join(each.memory.text for each in found) or "Nothing in memory bears on that.")

    async def remember(self, given: Remember, context: RunContext) -> Result:
        await self.long_term.memories.add(
            draft(given.fact, source=f"chat:{context.chat_id}" if context.chat_id else "user")
        )
        return Result("Remembered.", answer="I'll remember that.")

    async def search(self, given: Search, context: RunContext) -> Result:
        long_term, scopes = self.long_term, seen_by(context.agent_id, context.chat_id or "")
        if not await long_term.documents.all(scopes):
            return Result("There are no documents.")
        if not await long_term.index.catch_up_for(long_term.documents, given.query, scopes, context.emit):
            context.emit(Notice("Indexing is unfinished, so not everything was searched."))
        found = await long_term.search.search(given.query, scopes, _MOST_PASSAGES, context.emit)
        return Result("\n\n".join(f"[{each.score.label}]\n{each.passage.text}" for each in found))
