"""The Documents page: the files that agents can answer from."""

from collections.abc import Awaitable, Callable, Coroutine, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QWidget

from mindloft.core.events import Emit
from mindloft.core.media import is_picture, is_recording
from mindloft.core.text import plural
from mindloft.memory.documents.shelves import Folder
from mindloft.memory.documents.store import Document
from mindloft.memory.indexer import Indexer
from mindloft.memory.long_term import LongTerm
from mindloft.memory.readers.jobs import NEEDS_PASSWORD
from mindloft.memory.scopes import SHARED, TRIAL
from mindloft.ui.documents.reading import show_reading
from mindloft.ui.documents.viewer import show_document
from mindloft.ui.kit import dialogs
from mindloft.ui.kit.controls import (
    ElidedLabel,
    button,
    column,
    fill,
    frame,
    glyph,
    icon_button,
    label,
    line_edit,
    row,
)
from mindloft.ui.kit.dropping import FileDrop
from mindloft.ui.kit.panels import Activity, page, section
from mindloft.ui.kit.tasks import Refresher, launch, watch
from mindloft.ui.memory.indexing import IndexingStatus

_MOST_SHOWN = 60
_EMPTY = (
    "Nothing here yet. Add or drop PDFs, Word, Excel, PowerPoint, ODT and RTF files, e-books, web pages, "
    "emails, mailboxes, notes, code, CSVs or bank statements, and then ask about them in any chat."
)


class DocumentsPage(QWidget):
    def __init__(
        self, long_term: LongTerm, indexer: Indexer, owners: Callable[[], Awaitable[dict[str, str]]]
    ) -> None:
        """``owners`` gives the name behind each scope but the shared one."""
        super().__init__()
        self._long_term, self._find_owners = long_term, owners
        self._owners: dict[str, str] = {}
        self._documents = long_term.documents
        self._shelves = long_term.shelves
        self._intake = long_term.intake
        self._tables = long_term.tables
        self._runner = long_term.runner
        self._table_counts: dict[str, int] = {}
        self._activity = Activity()
        self._shown: object = None
        self._filter = line_edit("Filter documents", "Filter by name")
        self._folders, self._files = column(), column()
        self._folders_section = section("Watched folders", self._folders)
        add_files = button("Add files…", lambda: self._run(self._choose(folder=False)), "primary", "plus")
        add_folder = button(
            "Watch a folder…", lambda: self._run(self._choose(folder=True)), icon="folder-open"
        )
        top = column(
            row(add_files, add_folder, self._filter, grow=2), IndexingStatus(indexer), self._activity
        )
        purpose = (
            "Agents answer from these files and cite the page. The files stay where they are, unchanged."
        )
        self.setLayout(page("Documents", purpose, top, self._folders_section, section("Files", self._files)))
        FileDrop(self, lambda paths: self._run(self._add(paths)))
        self._refresh = Refresher(self._reload, self._activity.banner.show_error, pause_s=0.5)
        self._filter.textChanged.connect(lambda: self._refresh())
        watch(self, self._documents.changed, lambda _: self._refresh() if self.isVisible() else None)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _run(self, work: Coroutine[Any, Any, object]) -> None:
        launch(work, self._activity.banner.show_error)

    async def _choose(self, *, folder: bool) -> None:
        await self._add(
            await dialogs.choose_paths(self, "Watch a folder" if folder else "Add files", folder=folder)
        )

    async def _add(self, paths: list[Path]) -> None:
        for path in paths:
            await self._shelves.add(path, SHARED)

    async def _reload(self) -> None:
        wanted = self._filter.text().casefold()
        everything, folders = await self._documents.all(), await self._shelves.folders()
        everything = [document for document in everything if document.scope != TRIAL]
        self._owners = await self._find_owners()
        found = sorted(
            (each for each in everything if wanted in each.name.casefold()), key=lambda each: not each.error
        )
        if self._shown == (shown := (folders, found[:_MOST_SHOWN], len(found))):
            return
        self._shown = shown
        self._table_counts = await self._tables.counts()
        self._folders_section.setVisible(bool(folders))
        fill(
            self._folders,
            [self._folder_card(each, sum(d.folder == each.path for d in everything)) for each in folders],
        )
        rest = len(found) - _MOST_SHOWN
        note = (
            f"And {rest:,} more. Filter by name to find one."
            if rest > 0
            else ""
            if found
            else "No file has that name."
            if everything
            else _EMPTY
        )
        fill(self._files, [*map(self._file_card, found[:_MOST_SHOWN]), label(note, "muted", wrap=True)])

    def _folder_card(self, folder: Folder, count: int) -> QFrame:
        state = (
            "new and changed files are read"
            if folder.available
            else "unavailable; what was read can still be searched"
        )
        return self._card(
            "folder", folder.path, [label(f"{plural(count, 'file')} · {state}", "small")], folder.path
        )

    def _file_card(self, document: Document) -> QFrame:
        icon, size = "file-text", plural(document.pages, "page")
        if is_picture(document.name):
            icon, size = "image", "picture"
        elif is_recording(document.name):
            icon, size = "microphone", "recording"
        facts = ["waiting to be read" if document.state == "pending" else size]
        facts += ["unavailable"] * (not document.available) + ["only in its chat"] * bool(document.chat_id)
        if owner := self._owners.get(document.scope):
            facts.append(f"only for {owner}")
        facts.append(str(Path(document.path).parent))
        detail = (
            label(document.error, "danger", wrap=True)
            if document.state == "failed"
            else ElidedLabel(" · ".join(facts), "small")
        )
        buttons = []
        if document.state == "failed" and NEEDS_PASSWORD in document.error:
            buttons.append(button("Enter password…", lambda: self._run(self._unlock(document))))
        elif document.chat_id:
            buttons.append(
                button(
                    "Keep for all chats",
                    lambda: self._activity.start("Keeping it", partial(self._intake.keep, document, SHARED)),
                )
            )
        if count := self._table_counts.get(document.id):
            buttons.insert(
                0, button(f"{plural(count, 'table')}…", lambda: self._run(self._correct(document)), "quiet")
            )
        if document.pages:
            buttons.append(
                read := button("Open", lambda: self._run(show_document(self, self._long_term, document)))
            )
            read.setAccessibleName(f"Open {document.name}")
        details = [detail, label(document.omissions, "small", wrap=True)] if document.left_out else [detail]
        return self._card(icon, document.name, details, document.id, *buttons)

    def _card(self, icon: str, name: str, details: Sequence[QWidget], key: str, *buttons: QWidget) -> QFrame:
        remove = icon_button("trash", f"Remove {name}", lambda: self._run(self._remove(name, key)))
        return frame(
            "card",
            row(
                glyph(icon),
                column(ElidedLabel(name, "strong"), *details, gap=0),
                *buttons,
                remove,
                gap=1.5,
                pad=(2, 1),
                grow=1,
            ),
        )

    async def _correct(self, document: Document) -> None:
        if found := await self._tables.of_document(document.id):
            await show_reading(self, self._tables, self._runner, found)

    async def _unlock(self, document: Document) -> None:
        if password := await dialogs.ask_text(
            self, f"Password for {document.name}", "", "Unlock", 200, secret=True
        ):
            self._activity.start(f"Reading {document.name}", partial(self._read_locked, document, password))

    async def _read_locked(self, document: Document, password: str, emit: Emit) -> None:
        await self._intake.take_in([document], emit, password)

    async def _remove(self, name: str, key: str) -> None:
        consequence = "Mindloft erases what it read from it. Nothing of yours is deleted from the disk."
        if await dialogs.confirm(self, f"Remove {Path(name).name}?", consequence, "Remove"):
            await self._shelves.remove(key)
