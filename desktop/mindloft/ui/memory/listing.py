"""Browsing, searching and changing memories."""

from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, get_args

from msgspec.structs import replace
from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QWidget

from mindloft.core.clock import local_time
from mindloft.core.events import ignore
from mindloft.core.text import shorten
from mindloft.memory.indexer import Indexer
from mindloft.memory.memories import LONGEST_MEMORY, Kind, Memory, draft
from mindloft.memory.recall import Recall
from mindloft.memory.scopes import SHARED
from mindloft.ui.kit import dialogs
from mindloft.ui.kit.controls import (
    Choice,
    button,
    column,
    fill,
    frame,
    icon_button,
    label,
    line_edit,
    row,
    show_menu,
)
from mindloft.ui.kit.panels import Banner
from mindloft.ui.kit.tasks import Refresher, launch, watch
from mindloft.ui.memory.forgetting import Forgetter

KIND_NAMES = {
    "user": "About you",
    "knowledge": "Knowledge",
    "agent": "About the agent",
    "episode": "Past chat",
}
_PAGE = 25
_TYPING_PAUSE_MS = 300
_EMPTY = "Nothing yet. Add something above, or say “Remember that…” in any chat."


class MemoryList(QWidget):
    def __init__(
        self,
        forgetter: Forgetter,
        recall: Recall,
        indexer: Indexer,
        owners: Callable[[], Awaitable[dict[str, str]]],
    ) -> None:
        """``owners`` gives the name behind each scope but the shared one."""
        super().__init__()
        self._forgetter = forgetter
        self._memories = forgetter.memories
        self._recall = recall
        self._indexer = indexer
        self._owners = owners
        self._limit = _PAGE
        self._banner = Banner()
        self._refresh = Refresher(self._reload, self._banner.show_error, pause_s=0.2)
        self._new = line_edit("New memory", "Something to remember, such as “I am vegetarian”")
        self._query = line_edit("Search memories", "Search by meaning or by words")
        self._kind = Choice("Kind of memory", self._refresh)
        self._kind.setMinimumContentsLength(12)
        self._kind.offer([("Every kind", None), *((name, kind) for kind, name in KIND_NAMES.items())], None)
        self._cards = column()
        add = button("Remember", lambda: self._run(self._add()), "primary")
        self._new.returnPressed.connect(add.click)
        self.setLayout(
            column(row(self._new, add), self._banner, row(self._query, self._kind, grow=0), self._cards)
        )
        pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        pause.timeout.connect(lambda: self._refresh())
        self._query.textChanged.connect(lambda: pause.start())
        watch(self, self._memories.changed, lambda _: self._refresh() if self.isVisible() else None)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def search(self, words: str) -> None:
        self._query.setText(words)

    def _run(self, work: Coroutine[Any, Any, object]) -> None:
        launch(work, self._banner.show_error)

    async def _add(self) -> None:
        await self._memories.add(draft(self._new.text(), self._kind.currentData()))
        self._new.clear()
        self._banner.hide()

    async def _reload(self) -> None:
        kind, query = self._kind.currentData(), self._query.text().strip()
        if query:
            await self._indexer.prepare(query, None, ignore)
            hits = await self._recall.search(query, _PAGE, None, ignore)
            found = [each.memory for each in hits if kind in (None, each.memory.kind) and each.is_plausible]
            worded = await self._memories.containing(query.split(), _PAGE)
            found += [memory for memory in worded if kind in (None, memory.kind) and memory not in found]
        else:
            found = await self._memories.listed(kind, self._limit + 1)
        owners = await self._owners()
        cards: list[QWidget] = [self._card(memory, owners) for memory in found[: self._limit]]
        if len(found) > self._limit:
            cards.append(button("Show more", self._show_more, "quiet"))
        fill(
            self._cards,
            cards or [label("No memory matches." if query or kind else _EMPTY, "muted", wrap=True)],
        )

    def _show_more(self) -> None:
        self._limit += _PAGE
        self._refresh()

    def _card(self, memory: Memory, owners: dict[str, str]) -> QFrame:
        when, name = local_time(memory.at), shorten(memory.text, 40)
        owner = f"only for {owners[memory.scope]}" if memory.scope in owners else "shared"
        facts = [
            KIND_NAMES[memory.kind],
            f"{when.day} {when:%B %Y}",
            "added by you" if memory.source == "user" else "from a chat",
            owner,
        ]
        facts += ["replaced by a newer fact"] * bool(memory.superseded_by)
        pinned = replace(memory, pinned=not memory.pinned)
        pin = icon_button(
            "push-pin", f"Keep always in mind: {name}", lambda: self._run(self._memories.save(pinned))
        )
        pin.setCheckable(True)
        pin.setChecked(memory.pinned)
        edit = icon_button("pencil-simple", f"Edit: {name}", lambda: self._run(self._edit(memory)))
        forget = icon_button(
            "trash", f"Forget: {name}", lambda: self._run(self._forgetter.ask(self, memory.id))
        )
        more = icon_button(
            "dots-three-bold", f"Kind and sharing: {name}", lambda: self._offer_changes(more, memory, owners)
        )
        text = column(
            label(memory.text, "muted" if memory.superseded_by else "", wrap=True),
            label(" · ".join(facts), "small", wrap=True),
            gap=0.25,
        )
        return frame("card", row(text, pin, edit, more, forget, gap=0.25, pad=(2, 1), grow=0))

    def _offer_changes(self, anchor: QWidget, memory: Memory, owners: dict[str, str]) -> None:
        scopes = {"Shared by all agents": SHARED} | {
            f"Only for {name}": scope for scope, name in owners.items()
        }
        sharing = {text: replace(memory, scope=scope) for text, scope in scopes.items()}
        kinds = {KIND_NAMES[kind]: replace(memory, kind=kind) for kind in get_args(Kind)}
        groups = [
            [
                (
                    text,
                    "check" if changed == memory else "minus",
                    lambda m=changed: self._run(self._memories.save(m)),
                )
                for text, changed in group.items()
            ]
            for group in (sharing, kinds)
        ]
        show_menu(anchor, [*groups[0], None, *groups[1]])

    async def _edit(self, memory: Memory) -> None:
        if text := await dialogs.ask_text(self, "Edit this memory", memory.text, "Save", LONGEST_MEMORY):
            await self._memories.save(memory, text=text)
