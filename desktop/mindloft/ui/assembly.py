"""Puts the window together: its pages, its keys, and what it remembers between runs."""

import asyncio
import importlib
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from PySide6.QtCore import QByteArray
from PySide6.QtWidgets import QSystemTrayIcon, QWidget

from mindloft import server
from mindloft.chats.chats import Chats
from mindloft.core.errors import MindloftError, explain
from mindloft.core.events import Listening, ignore
from mindloft.foundation import hardware
from mindloft.foundation.options import REPLY_OPTIONS
from mindloft.foundation.residents import Lease
from mindloft.foundation.scheduler import Caller
from mindloft.foundation.specs import LocalModel
from mindloft.mind import Mind
from mindloft.server.switch import Switch
from mindloft.store.settings import Setting
from mindloft.ui.chat.page import ChatPage
from mindloft.ui.chat_pages import chat_page, incognito_page
from mindloft.ui.kit.controls import Action, discard
from mindloft.ui.kit.panels import Banner
from mindloft.ui.kit.tasks import ShowError, cancel_all, launch, watch
from mindloft.ui.kit.theme import TEXT_SIZE, THEME, theme
from mindloft.ui.window import INBOX, MainWindow, PageEntry
from mindloft.workspace.workspace import Workspace

if TYPE_CHECKING:
    from mindloft.ui.palette import Entry


class Arrangement(msgspec.Struct, frozen=True):
    geometry: bytes = b""
    chat_id: str | None = None
    inspector: bool = True


ARRANGEMENT = Setting("window", Arrangement, Arrangement())
_FIRST_PAINT_S, _BACKUP_CHECK_S = 0.2, 600
_ICONS = {
    INBOX: "tray",
    "Agents": "users-three",
    "Teams": "tree-structure",
    "Memory": "bookmarks-simple",
    "Documents": "files",
    "Tools": "wrench",
    "Workflows": "flow-arrow",
    "Learning": "graduation-cap",
    "Chess": "horse",
    "Incognito": "eye-slash",
    "Models": "cube",
    "Settings": "gear-six",
}


@asynccontextmanager
async def open_window(
    mind: Mind, *, hidden: bool = False, note: str = "", on_close: Action = lambda: None
) -> AsyncIterator[MainWindow]:
    """Show the window as it was left. On leaving, its work is cancelled and its arrangement saved."""

    def dress(_: object = None) -> None:
        theme().apply(mind.settings.get(THEME), mind.settings.get(TEXT_SIZE))

    async with mind.incognito() as incognito:
        with theme().building():
            dress()
            window = MainWindow()
            pane = _add_pages(mind, incognito, window).pane
            window.open_page("Chat")
        window.closed.connect(lambda: on_close())
        watch(window, mind.settings.changed, dress)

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
        if not hidden:
            window.show()
        elif not QSystemTrayIcon.isSystemTrayAvailable():
            window.showMinimized()
        if note:
            pane.add_above_composer(news := Banner())
            news.show_note(note)
        try:
            await _start_behind_the_scenes(mind, window, pane.show_error)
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


async def _start_behind_the_scenes(mind: Mind, window: MainWindow, show_error: ShowError) -> None:
    """The rest is imported once the window has been painted, on a thread, so that it stays usable."""
    await asyncio.sleep(_FIRST_PAINT_S)
    for module in ("mindloft.workspace.wiring", "mindloft.drives.driver", "psutil", "markdown_it"):
        await asyncio.to_thread(importlib.import_module, module)
    from mindloft.ui.tray import Tray

    Tray(window, mind.driver, mind.stream)
    mind.driver.clock.start()
    mind.idle.enabled = True
    mind.indexer.start()
    launch(_keep_backing_up(mind, show_error), show_error)


def prepare_models(mind: Mind, window: MainWindow, *, load: bool = True) -> None:
    """Load the models while the user finds their words. If that fails, the first turn will say why.

    Whoever downloads a chat model means to work offline, so the search models follow it.
    """

    async def fetch_search_models() -> None:
        await mind.encoders.provide(mind.long_term.index.embedder, ignore)
        await mind.encoders.provide_multilingual(ignore)

    def follow_download(target: Path) -> None:
        if target.exists():
            launch(fetch_search_models(), lambda _: None)
            mind.idle.add("", "opening", mind.read_opening)

    watch(window, mind.downloads.changed, follow_download)
    watch(window, mind.pool.changed, lambda _: mind.foundation.prober.probe_later(mind.idle))
    mind.foundation.prober.probe_later(mind.idle)

    async def warm_up() -> None:
        model = mind.pool.chat_model
        if isinstance(model, LocalModel) and model.installed:
            engine = await mind.scheduler.prepare(model, Caller("", mind.settings.get(REPLY_OPTIONS), ignore))
            if isinstance(engine, Lease) and len(hardware.thread_counts()) > 2:
                mind.idle.add("", "tuning", partial(engine.tune, ignore, again=False))
            mind.idle.add("", "opening", mind.read_opening)
        await mind.classifier.read("")
        if mind.encoders.ready:  # An earlier version's search models serve until these have come.
            await mind.encoders.provide_multilingual(ignore)

    if load:
        launch(warm_up(), lambda _: None)


def _hosting(mind: Mind) -> AbstractAsyncContextManager[Listening]:
    from mindloft.server.hosting import hosting

    return hosting(mind, server.PORT)


def _open_manual(window: MainWindow) -> None:
    from mindloft.ui.settings.manual import Manual

    Manual(window).show()


async def _keep_backing_up(mind: Mind, show_error: ShowError) -> None:
    while True:
        await asyncio.sleep(_BACKUP_CHECK_S)
        await mind.idle.quiet()
        try:
            await mind.backups.make_if_due()
        except (MindloftError, OSError) as error:
            show_error(f"The automatic backup failed. {explain(error)}")


def _add_pages(mind: Mind, incognito: Workspace, window: MainWindow) -> ChatPage:
    open_models = partial(window.open_page, "Models")
    chat = chat_page(mind, open_models)
    switch = Switch(mind.settings, partial(_hosting, mind))
    launch(switch.run(), chat.pane.show_error)

    def open_chat(chat_id: str) -> None:
        window.open_page("Chat")
        chat.pane.open(chat_id)

    def chat_with(agent_id: str) -> None:
        window.open_page("Chat")
        chat.pane.addressee.pick(agent_id)

    def build(name: str) -> QWidget:
        from mindloft.ui import pages

        builders: dict[str, Callable[[], QWidget]] = {
            INBOX: partial(pages.inbox_page, mind, open_chat),
            "Agents": partial(pages.agents_page, mind, incognito, open_models, chat_with),
            "Memory": partial(pages.memory_page, mind),
            "Documents": partial(pages.documents_page, mind),
            "Tools": partial(pages.tools_page, mind),
            "Teams": partial(pages.teams_page, mind),
            "Workflows": partial(pages.workflows_page, mind, open_chat),
            "Learning": partial(pages.learning_page, mind),
            "Chess": partial(pages.chess_page, mind),
            "Incognito": partial(incognito_page, mind, incognito, open_models),
            "Models": partial(pages.models_page, mind),
            "Settings": partial(pages.settings_page, mind, switch, window),
        }
        return builders[name]()

    window.add_page(PageEntry("Chat", "chat-circle", lambda: chat))
    for name, icon in _ICONS.items():
        window.add_page(PageEntry(name, icon, partial(build, name), at_foot=name in ("Models", "Settings")))
    _bind_keys(window, chat, mind.chats)
    return chat


def _bind_keys(window: MainWindow, chat: ChatPage, chats: Chats) -> None:
    pane, actions = chat.pane, chat.actions_on_chats

    def in_chat(action: Action) -> Action:
        return lambda: (window.open_page("Chat"), action())

    keyed: dict[str, Entry] = {
        "Ctrl+N": ("New chat", "plus", partial(pane.open, None)),
        "Ctrl+F": ("Search chats", "magnifying-glass", chat.sidebar.query.setFocus),
        "F1": ("Help", "book-open", partial(_open_manual, window)),
        "Ctrl+I": ("Show or hide the inspector", "brain", pane.header.inspector.toggle),
    }

    async def open_palette() -> None:
        from mindloft.ui.palette import Palette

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
