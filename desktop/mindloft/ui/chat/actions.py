"""What can be done to whole chats: rename, pin, group, export, import and delete."""

import re
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

from mindloft.agents.profiles import Agents
from mindloft.chats.chats import LONGEST_TITLE, Chats
from mindloft.chats.projects import Project, Projects
from mindloft.chats.records import Chat
from mindloft.core.changes import Notifier
from mindloft.core.events import Emit
from mindloft.core.text import plural, shorten
from mindloft.store.drafts import Drafts
from mindloft.ui.kit import dialogs
from mindloft.ui.kit.controls import Action
from mindloft.ui.kit.panels import Activity
from mindloft.ui.kit.tasks import launch

if TYPE_CHECKING:
    from mindloft.chats.transfer.exporting import Exporter, Kind
    from mindloft.chats.transfer.importing import Importer
    from mindloft.studio.projects import ProjectContents

Entries = list[tuple[str, str, Action] | None]
_MOST_ERRORS_SHOWN = 3


@dataclass(frozen=True)
class ChatActions:
    chats: Chats
    agents: Agents
    importer: Callable[[], "Importer"]
    exporter: Callable[[], "Exporter"]
    delete_chat: Callable[[str], Awaitable[None]]
    remember_chat: Callable[[Chat], Awaitable[None]]
    activity: Activity
    projects: Projects
    contents: Callable[[], "ProjectContents"]
    drafts: Drafts
    known_projects: list[Project] = field(default_factory=list)
    """As the list of chats last read them, since a menu cannot wait."""
    project_made: Notifier[str] = field(default_factory=Notifier)

    def for_chat(self, chat: Chat) -> Entries:
        return [
            ("Rename…", "pencil-simple", lambda: self.rename(chat)),
            (
                "Unpin" if chat.pinned else "Pin",
                "push-pin",
                lambda: self._run(self.chats.pin(chat.id, not chat.pinned)),
            ),
            *self._moves(chat),
            ("Remember this chat", "bookmark-simple", lambda: self._run(self._remember(chat))),
            ("Export as Markdown…", "export", lambda: self._run(self._export(chat, "markdown"))),
            ("Export as JSON…", "export", lambda: self._run(self._export(chat, "json"))),
            None,
            ("Delete…", "trash", lambda: self.delete(chat)),
        ]

    def for_project(self, project: Project) -> Entries:
        return [
            ("Instructions, files and memory…", "pencil-simple", lambda: self.edit_project(project)),
            ("Delete the project…", "trash", lambda: self.delete_project(project)),
        ]

    def for_all(self) -> Entries:
        return [
            ("New project…", "folder-plus", lambda: self.edit_project(None)),
            ("Import chats…", "download-simple", lambda: self._run(self._import())),
            ("Export all chats as JSON…", "export", lambda: self._run(self._export(None, "json"))),
            ("Export all chats as Markdown…", "export", lambda: self._run(self._export(None, "markdown"))),
        ]

    def rename(self, chat: Chat) -> None:
        async def run() -> None:
            if title := await dialogs.ask_text(
                self.activity, "Rename this chat", chat.title, "Rename", LONGEST_TITLE
            ):
                await self.chats.rename(chat.id, title)

        self._run(run())

    def delete(self, chat: Chat) -> None:
        async def run() -> None:
            consequence = "It will be erased from this computer, backups included. This cannot be undone."
            if await dialogs.confirm(
                self.activity, f"Delete “{shorten(chat.title, 60)}”?", consequence, "Delete"
            ):
                await self.delete_chat(chat.id)

        self._run(run())

    def edit_project(self, project: Project | None) -> None:
        async def run() -> None:
            from mindloft.ui.chat.project import edit_project

            saved = await edit_project(self.activity, self.contents(), self.drafts, project)
            if saved and not project:
                self.project_made.notify(saved)

        self._run(run())

    def delete_project(self, project: Project) -> None:
        async def run() -> None:
            consequence = (
                "Its instructions and memories are erased for good, with what was read from its files. "
                "Its chats stay in your list, and your files stay on the disk."
            )
            if await dialogs.confirm(self.activity, f"Delete “{project.name}”?", consequence, "Delete"):
                await self.contents().remove(project)

        self._run(run())

    def _moves(self, chat: Chat) -> Entries:
        def move(project_id: str | None) -> None:
            self._run(self.projects.move_chat(chat.id, project_id))

        return [
            (f"Take out of {project.name}", "folder-minus", partial(move, None))
            if project.id == chat.project_id
            else (f"Move to {project.name}", "folder", partial(move, project.id))
            for project in self.known_projects
        ]

    def _run(self, work: Coroutine[Any, Any, object]) -> None:
        launch(work, self.activity.banner.show_error)

    async def _remember(self, chat: Chat) -> None:
        await self.remember_chat(chat)
        self.activity.banner.show_note("This chat, as it stands, can now be recalled in others.")

    async def _export(self, chat: Chat | None, kind: "Kind") -> None:
        name = re.sub(r"[^\w -]+", "", chat.title)[:60].strip() or "Chat" if chat else "Mindloft chats"
        suffix, pattern = (".json", "JSON (*.json)") if kind == "json" else (".md", "Markdown (*.md)")
        if not (path := await dialogs.choose_file(self.activity, "Export", pattern, save_as=name + suffix)):
            return

        async def write(emit: Emit) -> str:
            chats = [chat] if chat else await self.chats.all()
            await self.exporter().write(chats, kind, path)
            return f"{plural(len(chats), 'chat')} written to {path.name}."

        self.activity.start("Exporting", write)

    async def _import(self) -> None:
        pattern = "Mindloft or ChatGPT exports (*.json *.zip);;All files (*)"
        if not (path := await dialogs.choose_file(self.activity, "Import chats", pattern)):
            return

        async def read(emit: Emit) -> str:
            report = await self.importer().run(path, (await self.agents.find()).id, emit)
            return "\n".join([str(report), *report.errors[:_MOST_ERRORS_SHOWN]])

        self.activity.start(f"Reading {path.name}", read)
