"""The form for a project: its name, instructions and files, and what it remembers."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from msgspec import Struct
from PySide6.QtWidgets import QDialog, QWidget

from mindloft.chats.projects import LONGEST_NAME, Project
from mindloft.chats.records import new_id
from mindloft.core.text import clean, shorten
from mindloft.memory.memories import Memory
from mindloft.store.drafts import Drafts
from mindloft.studio.projects import ProjectContents
from mindloft.ui.kit import dialogs
from mindloft.ui.kit.controls import button, column, frame, label, line_edit, row, text_box
from mindloft.ui.kit.drafting import RESTORED, FormDraft, ask_about_leaving
from mindloft.ui.kit.fields import Field, PathList
from mindloft.ui.kit.panels import Banner, scrolling
from mindloft.ui.kit.theme import GRID

_MOST_MEMORIES = 8


class _Form(Struct, frozen=True):
    name: str
    instructions: str
    files: tuple[str, ...]


class _Dialog(dialogs.Dialog):
    def __init__(
        self, parent: QWidget, contents: ProjectContents, project: Project, saved: _Form, shown: _Form
    ) -> None:
        super().__init__(parent)
        self.resize(GRID * 68, GRID * 72)
        self._contents, self._id, self._saved = contents, project.id, saved
        self.banner, self.memories = Banner(), column(gap=0.5)
        self._name = line_edit("Project name", "Such as Flat move")
        self._name.setMaxLength(LONGEST_NAME)
        self._name.setText(shown.name)
        self._name.returnPressed.connect(self.save)
        self._instructions = text_box(
            "Project instructions", "Such as: We move on 1 April. Keep answers short.", 5
        )
        self._instructions.setPlainText(shown.instructions)
        choosers = {
            "Files…": partial(dialogs.choose_paths, self, "Choose files"),
            "A folder…": partial(dialogs.choose_paths, self, "Choose a folder", folder=True),
        }
        self._files = PathList(list(map(Path, shown.files)), choosers, self.banner.show_error)
        fields = column(
            Field("Name", self._name),
            Field("Instructions", self._instructions, "Followed in every chat of this project."),
            Field("Files", self._files, "Only this project's chats answer from them."),
            Field("Memory", self.memories, "What is remembered in these chats stays in the project."),
            None,
            gap=2,
            pad=(3, 0),
        )
        heading = row(label(saved.name or "New project", "heading"), pad=(3, 0))
        buttons = row(None, button("Cancel", self.reject), button("Save project", self.save, "primary"))
        foot = column(self.banner, buttons, pad=(3, 0))
        self.setLayout(column(heading, scrolling(frame("", fields)), foot, gap=2, pad=(0, 3)))
        self._name.setFocus()

    def changes(self) -> _Form | None:
        form = _Form(
            clean(self._name.text()),
            clean(self._instructions.toPlainText()),
            tuple(map(str, self._files.paths)),
        )
        return None if form == self._saved else form

    def save(self) -> None:
        self.banner.attempt(self._save())

    def reject(self) -> None:
        self.banner.attempt(self._leave())

    async def _leave(self) -> None:
        leaving = await ask_about_leaving(self, "this project") if self.changes() else "discard"
        if leaving == "save":
            await self._save()
        elif leaving == "discard":
            QDialog.reject(self)

    async def _save(self) -> None:
        project = Project(self._id, self._name.text(), self._instructions.toPlainText())
        await self._contents.save(project, list(map(Path, self._saved.files)), self._files.paths)
        self.accept()


async def edit_project(
    parent: QWidget, contents: ProjectContents, drafts: Drafts, given: Project | None
) -> str | None:
    """With none given, it makes one. Returns the project's id if it was saved."""
    project, key = given or Project(new_id(), ""), f"project {given.id if given else 'new'}"
    saved = _Form(project.name, project.instructions, tuple(map(str, await contents.files(project))))
    unsaved = await drafts.get(key, _Form)
    dialog = _Dialog(parent, contents, project, saved, unsaved or saved)
    for line in _listed(await contents.memories(project)):
        dialog.memories.addWidget(label(line, "muted", wrap=True))
    if unsaved:
        dialog.banner.show_note(RESTORED)
    draft = FormDraft(dialog, drafts, key, dialog.changes, dialog.save)
    dialog.finished.connect(draft.end)
    return await dialogs.answer(dialog, lambda: project.id)


def _listed(memories: Sequence[Memory]) -> list[str]:
    if not memories:
        return ["Nothing yet."]
    lines = [f"• {shorten(memory.text, 160)}" for memory in memories[:_MOST_MEMORIES]]
    return [*lines, "See them all, change them or erase them in the Library, under Memory."]
