"""The library of documents as tools: searching it, and adding to it."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from mindloft.chats.messages import Messages
from mindloft.core.declaring import Parameters, about, declare
from mindloft.core.errors import ToolError
from mindloft.core.events import Notice
from mindloft.core.text import literal, plural
from mindloft.core.tools import Result, RunContext, Tool
from mindloft.memory.documents.store import Document
from mindloft.memory.long_term import LongTerm
from mindloft.memory.scopes import documents_seen, home_of, of_chat
from mindloft.specialists.builtin.knowledge import GROUP, SEARCH_S
from mindloft.specialists.builtin.places import Places

_MOST_PASSAGES = 3
_MOST_ERRORS = 5
_READ_S = 3600.0


class Search(Parameters):
    """Find passages in the user's library of documents."""

    query: str


class Add(Parameters):
    """Add a file or a folder to the user's library of documents."""

    path: Annotated[str, about("Leave out for what is attached to this chat")] = ""


@dataclass(frozen=True)
class DocumentTools:
    long_term: LongTerm
    places: Places
    messages: Messages
    reads_in_background: Callable[[], bool]

    def tools(self) -> list[Tool]:
        return [
            declare(
                "search_documents",
                Search,
                self.search,
                GROUP,
                effect="read",
                composed=("query",),
                timeout_s=SEARCH_S,
                examples="What does my contract, manual or PDF say? Look in my notes.",
            ),
            declare(
                "add_document",
                Add,
                self.add,
                GROUP,
                effect="remember",
                timeout_s=_READ_S,
                examples="Keep this file. Index, import or watch this folder. Save it to my library.",
            ),
        ]

    async def search(self, given: Search, context: RunContext) -> Result:
        long_term, scopes = self.long_term, documents_seen(context)
        if not await long_term.documents.all(scopes):
            return Result("There are no documents.")
        if not await long_term.index.catch_up_for(long_term.documents, given.query, scopes, context.emit):
            context.emit(Notice("Indexing is unfinished, so not everything was searched."))
        found = await long_term.search.search(given.query, scopes, _MOST_PASSAGES, context.emit)
        return Result("\n\n".join(f"[{hit.score.label}]\n{hit.passage.text}" for hit in found))

    async def add(self, given: Add, context: RunContext) -> Result:
        added = await self._shelve(given.path.strip(), context)
        if self.reads_in_background() and len(added) > 1:
            words = (
                f"I'm reading {plural(len(added), 'file')} into your documents. You can carry on meanwhile."
            )
            return Result(words, answer=words)
        taken = await self.long_term.intake.take_in(added, context.emit)
        good = [document.name for document in taken if not document.error]
        errors = [document.error for document in taken if document.error][:_MOST_ERRORS]
        if errors and not good:
            raise ToolError("\n".join(errors))
        what = good[0] if len(good) == 1 else plural(len(good), "file")
        partly = [
            f"{document.name} was read in part. {document.omissions}"
            for document in taken
            if document.left_out
        ]
        lines = [f"I added {what} to your documents.", *errors, *partly[:_MOST_ERRORS]]
        return Result("\n".join(lines), answer="\n".join(map(literal, lines)))

    async def _shelve(self, name: str, context: RunContext) -> list[Document]:
        long_term = self.long_term
        attached = await long_term.documents.all([of_chat(context.chat_id or "")])
        meant = [document for document in attached if name in ("", document.name, document.path)]
        for document in meant:
            await long_term.intake.keep(document, home_of(context.project_id), context.emit)
        if meant:
            return meant
        if not name:
            raise ToolError("Nothing is attached to this chat. Attach a file, or give its full path.")
        return await long_term.shelves.add(await self._permitted(name, context), home_of(context.project_id))

    async def _permitted(self, name: str, context: RunContext) -> Path:
        """A model may name only what is in a granted folder, or what the user typed in this chat."""
        path = Path(os.path.expanduser(name))  # noqa: PTH111 - unlike pathlib's, it never raises
        if path.is_absolute() and context.message_id and not context.above:
            whole = re.compile(
                rf"""(?<![^\s"'“‘`(]){re.escape(name.rstrip("/") or name)}/?[.,!?"'”’`)]*(?!\S)"""
            )
            said = [shown.message for shown in await self.messages.branch(context.message_id)]
            if any(message.role == "user" and whole.search(message.text) for message in said):
                return path
        if "files" in context.tools_off:
            raise ToolError("This agent may not use files. Attach the file, or give its full path.")
        located = self.places.locate(name, context)
        return located if located.is_dir() else self.places.existing_file(name, context)
