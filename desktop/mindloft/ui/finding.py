"""Everything that the palette can find."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QScrollArea, QWidget

from mindloft.chats.search import matches_in
from mindloft.memory.documents.store import Document
from mindloft.memory.scopes import TRIAL
from mindloft.mind import Mind
from mindloft.ui.chat.page import ChatPage
from mindloft.ui.kit.avatar import icon_of
from mindloft.ui.kit.controls import Action
from mindloft.ui.kit.tasks import launch
from mindloft.ui.palette import Entry
from mindloft.ui.places import PAGES
from mindloft.ui.settings.names import SETTINGS
from mindloft.ui.window import MainWindow

_MOST_OF_A_KIND = 12


@dataclass(frozen=True)
class Finder:
    mind: Mind
    window: MainWindow
    chat: ChatPage
    keyed: Sequence[Entry]

    async def find(self, query: str) -> list[Entry]:
        """Whatever has the words in its name, and then the chats and memories that hold them."""
        kinds = [self._actions(), self._pages(), await self._chats(), await self._agents()]
        if query.strip():
            kinds += [await self._documents(), self._settings()]
        named = [entry for entries in kinds for entry in _matching(entries, query)]
        named.sort(key=lambda entry: not entry.name.casefold().startswith(query.strip().casefold()))
        if not query.strip():
            return named
        titles = {entry.name for entry in named}
        said = [entry for entry in await self._messages(query) if entry.name not in titles]
        return [*named, *await self._memories(query), *said]

    def _in_chat(self, action: Action) -> Action:
        return lambda: (self.window.open_page("Chat"), action())

    def _actions(self) -> list[Entry]:
        actions, chat = self.chat.actions_on_chats, self.chat.pane.conversation.chat
        menus = [*(actions.for_chat(chat) if chat else ()), *actions.for_all()]
        offered = [Entry(name, icon, self._in_chat(act)) for name, icon, act in filter(None, menus)]
        return [*self.keyed, Entry("Quick ask", "lightning", self.window.quick_ask_wanted.emit), *offered]

    def _pages(self) -> list[Entry]:
        return [
            Entry(
                name,
                place.icon,
                partial(self.window.open_page, name),
                "Page" if place.name == name else place.name,
            )
            for name, (place, _) in PAGES.items()
        ]

    async def _chats(self) -> list[Entry]:
        chats, projects = await self.mind.chats.all(), await self.mind.workspace.projects.all()
        return [
            *(
                Entry(p.name, "folder", self._in_chat(partial(self.chat.new_chat, p.id)), "Project")
                for p in projects
            ),
            *(
                Entry(c.title, "chat-circle", self._in_chat(partial(self.chat.open, c.id)), "Chat")
                for c in chats
            ),
        ]

    async def _agents(self) -> list[Entry]:
        agents = await self.mind.agents.all()
        talk = [
            Entry(f"Chat with {a.name}", icon_of(a), self._in_chat(partial(self.chat.start_with, a.id)))
            for a in agents
        ]
        return [*(Entry(a.name, icon_of(a), partial(self._edit_agent, a.id), "Agent") for a in agents), *talk]

    async def _documents(self) -> list[Entry]:
        return [
            Entry(document.name, "file-text", partial(self._read, document), "Document")
            for document in await self.mind.long_term.documents.all()
            if document.scope != TRIAL
        ]

    def _settings(self) -> list[Entry]:
        return [
            Entry(words, "gear-six", partial(self._focus, page, control), "Setting")
            for words, (page, control) in SETTINGS.items()
        ]

    async def _memories(self, query: str) -> list[Entry]:
        return [
            Entry(memory.text, "bookmark-simple", partial(self._show_memory, memory.text), "Memory")
            for memory in await self.mind.memories.containing(query.split(), _MOST_OF_A_KIND)
        ]

    async def _messages(self, query: str) -> list[Entry]:
        entries = []
        for hit in await self.mind.search.search(query, _MOST_OF_A_KIND):
            if hit.message_id:
                reveal = partial(self.chat.reveal, hit.id, hit.message_id, query)
                entries.append(
                    replace(Entry(hit.title, "chat-circle", self._in_chat(reveal)), detail=hit.snippet)
                )
        return entries

    def _edit_agent(self, agent_id: str) -> None:
        from mindloft.ui.agents.page import AgentsPage

        if isinstance(page := self.window.open_page("Agents"), AgentsPage):
            page.open_agent(agent_id)

    def _read(self, document: Document) -> None:
        from mindloft.ui.documents.viewer import show_document

        launch(show_document(self.window, self.mind.long_term, document), self.chat.pane.show_error)

    def _show_memory(self, text: str) -> None:
        from mindloft.ui.memory.listing import MemoryList

        if listing := self.window.open_page("Memory").findChild(MemoryList):
            listing.search(text)

    def _focus(self, page_name: str, control_name: str) -> None:
        page = self.window.open_page(page_name)

        def focus() -> None:
            named = (
                widget for widget in page.findChildren(QWidget) if widget.accessibleName() == control_name
            )
            if (control := next(named, None)) and (area := page.findChild(QScrollArea)):
                control.setFocus()
                area.ensureWidgetVisible(control, 0, area.height() // 3)

        QTimer.singleShot(200, page, focus)  # Once a new page has been filled and laid out.


def _matching(entries: Sequence[Entry], query: str) -> list[Entry]:
    def has(entry: Entry, word: str) -> bool:
        text = f"{entry.name} {entry.detail}"
        return word.casefold() in text.casefold() or bool(word.isalpha() and matches_in(text, word))

    return [entry for entry in entries if all(has(entry, word) for word in query.split())][:_MOST_OF_A_KIND]
