"""Puts the window together: its pages, its keys, and what it remembers between runs."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from functools import partial
from pathlib import Path

import msgspec
from PySide6.QtCore import QByteArray
from PySide6.QtWidgets import QSystemTrayIcon

from mindloft import server
from mindloft.chats.chats import Chats
from mindloft.core.events import Listening, ignore
from mindloft.foundation.options import REPLY_OPTIONS
from mindloft.foundation.scheduler import Caller
from mindloft.foundation.specs import LocalModel
from mindloft.mind import Mind
from mindloft.server.switch import Switch
from mindloft.store.settings import Setting
from mindloft.ui import pages
from mindloft.ui.chat.page import ChatPage
from mindloft.ui.kit.controls import Action, discard
from mindloft.ui.kit.tasks import cancel_all, launch, watch
from mindloft.ui.kit.theme import THEME, theme
from mindloft.ui.palette import Entry, Palette
from mindloft.ui.settings_page import SettingsPage
from mindloft.ui.tray import INBOX, Tray
from mindloft.ui.window import MainWindow, PageEntry
from mindloft.workspace.desk import Desk


class Arrangement(msgspec.Struct, frozen=True):
    geometry: bytes = b""
    chat_id: str | None = None
    inspector: bool = True


ARRANGEMENT = Setting("window", Arrangement, Arrangement())


@asynccontextmanager
async def open_window(mind: Mind, *, hidden: bool = False) -> AsyncIterator[MainWindow]:
    """Show the window as it was left. On leaving, its work is cancelled and its arrangement saved."""
    theme().apply(mind.settings.get(THEME))
    async with mind.incognito() as incognito:
        window = MainWindow()
        watch(window, mind.settings.changed, lambda _: theme().apply(mind.settings.get(THEME)))
        pane = _add_pages(mind, incognito, window).pane

        def arrangement() -> Arrangement:
            geometry = bytes(window.saveGeometry().data())
            return Arrangement(geometry, pane.conversation.chat_id, pane.header.inspector.isChecked())

        def remember_chat() -> None:
            if mind.settings.get(ARRANGEMENT).chat_id != pane.conversation.chat_id:
                launch(mind.settings.put(ARRANGEMENT, arrangement()), lambda _: None)

        left = mind.settings.get(ARRANGEMENT)
        window.restoreGeometry(QByteArray(left.geometry))
        pane.header.inspector.setChecked(left.inspector)
        pane.conversation.open(left.chat_id)
        pane.conversation.changed.connect(remember_chat)
        window.open_page("Chat")
        if not hidden:
            window.show()
        elif not QSystemTrayIcon.isSystemTrayAvailable():
            window.showMinimized()
        Tray(window, mind.driver, mind.stream)
        mind.driver.clock.start()
        mind.idle.enabled = True
        mind.keeper.start()
        try:
            yield window
        finally:
            window.hide()
            await incognito.stream.stop(None)
            await mind.come_to_rest()
            await cancel_all()
            try:
                await mind.settings.put(ARRANGEMENT, arrangement())
            finally:
                await cancel_all()
                gone = asyncio.Event()
                window.destroyed.connect(lambda: gone.set())
                discard(window)
                await gone.wait()


def prepare_models(mind: Mind, window: MainWindow, *, load: bool = True) -> None:
    """Load the models while the user finds their words. If that fails, the first turn will say why.

    Whoever downloads a chat model means to work offline, so the search models follow it.
    """

    def follow_download(target: Path) -> None:
        if target.exists():
            launch(mind.encoders.provide(mind.long_term.index.embedder, ignore), lambda _: None)

    watch(window, mind.downloads.changed, follow_download)
    if not load:
        return
    launch(mind.sorter.classifier.score(""), lambda _: None)
    model = mind.pool.chat_model
    if isinstance(model, LocalModel) and model.installed:
        launch(
            mind.scheduler.prepare(model, Caller("", mind.settings.get(REPLY_OPTIONS), ignore)),
            lambda _: None,
        )


def _hosting(mind: Mind) -> AbstractAsyncContextManager[Listening]:
    from mindloft.server.hosting import hosting

    return hosting(mind, server.PORT)


def _add_pages(mind: Mind, incognito: Desk, window: MainWindow) -> ChatPage:
    open_models = partial(window.open_page, "Models")
    chat = pages.chat_page(mind, open_models)
    switch = Switch(mind.settings, partial(_hosting, mind))
    launch(switch.run(), chat.pane.show_error)

    def open_chat(chat_id: str) -> None:
        window.open_page("Chat")
        chat.pane.open(chat_id)

    def chat_with(agent_id: str) -> None:
        window.open_page("Chat")
        chat.pane.addressee.pick(agent_id)

    for entry in (
        PageEntry("Chat", "chat-circle", lambda: chat),
        PageEntry(INBOX, "tray", partial(pages.inbox_page, mind, open_chat)),
        PageEntry(
            "Agents", "users-three", partial(pages.agents_page, mind, incognito, open_models, chat_with)
        ),
        PageEntry("Memory", "bookmarks-simple", partial(pages.memory_page, mind)),
        PageEntry("Documents", "files", partial(pages.documents_page, mind)),
        PageEntry("Tools", "wrench", partial(pages.tools_page, mind)),
        PageEntry("Chess", "horse", partial(pages.chess_page, mind)),
        PageEntry("Incognito", "eye-slash", partial(pages.incognito_page, mind, incognito, open_models)),
        PageEntry("Models", "cube", partial(pages.models_page, mind), at_foot=True),
        PageEntry(
            "Settings",
            "gear-six",
            partial(SettingsPage, mind.settings, mind.folders.home, switch),
            at_foot=True,
        ),
    ):
        window.add_page(entry)
    _bind_keys(window, chat, mind.chats)
    return chat


def _bind_keys(window: MainWindow, chat: ChatPage, chats: Chats) -> None:
    pane, actions = chat.pane, chat.actions_on_chats

    def in_chat(action: Action) -> Action:
        return lambda: (window.open_page("Chat"), action())

    keyed: dict[str, Entry] = {
        "Ctrl+N": ("New chat", "plus", partial(pane.open, None)),
        "Ctrl+F": ("Search chats", "magnifying-glass", chat.sidebar.query.setFocus),
        "Ctrl+I": ("Show or hide the inspector", "brain", pane.header.inspector.toggle),
    }

    async def open_palette() -> None:
        of_chat = actions.for_chat(pane.conversation.chat) if pane.conversation.chat else []
        here: list[Entry] = [*keyed.values(), *filter(None, [*of_chat, *actions.for_all()])]
        here += [(each.title, "chat-circle", partial(pane.open, each.id)) for each in await chats.all()]
        entries: list[Entry] = [
            (f"Go to {each.name}", each.icon, partial(window.open_page, each.name))
            for each in window.entries.values()
        ]
        await Palette(window, [*entries, *((name, icon, in_chat(act)) for name, icon, act in here)]).run()

    for keys, (_, _, action) in keyed.items():
        window.bind(keys, in_chat(action))
    window.bind("Ctrl+K", lambda: launch(open_palette(), pane.show_error))
    window.bind("Ctrl+,", partial(window.open_page, "Settings"))
    window.bind("Ctrl+Q", window.quit)
