"""Puts the window together: its pages, its keys, and what it remembers between runs."""

import asyncio
import importlib
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from functools import partial
from pathlib import Path

import msgspec
from PySide6.QtCore import QByteArray
from PySide6.QtWidgets import QSystemTrayIcon, QWidget

from mindloft import server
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
from mindloft.ui.chat_pages import chat_page, chat_pane
from mindloft.ui.keys import bind_keys
from mindloft.ui.kit.controls import Action, discard
from mindloft.ui.kit.panels import Banner
from mindloft.ui.kit.tasks import ShowError, cancel_all, launch, watch
from mindloft.ui.kit.theme import SIZES, TEXT_SIZE, THEME, theme
from mindloft.ui.quick.shortcut import GlobalShortcut
from mindloft.ui.window import MainWindow
from mindloft.workspace.workspace import Workspace


class Arrangement(msgspec.Struct, frozen=True):
    geometry: bytes = b""
    chat_id: str | None = None
    inspector: bool = False
    list_width: int = SIZES["list_width"]
    inspector_width: int = SIZES["inspector_width"]
    folded_projects: frozenset[str] = frozenset()


ARRANGEMENT = Setting("window", Arrangement, Arrangement())
_FIRST_PAINT_S, _BACKUP_CHECK_S = 0.2, 600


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
            shortcut = GlobalShortcut(window, mind.settings)
            chat = _add_pages(mind, incognito, window, shortcut)
            pane = chat.pane
            window.open_page("Chat")
        window.closed.connect(lambda: on_close())
        watch(window, mind.settings.changed, dress)
        watch(
            window,
            mind.workspace.drafts.failed,
            lambda why: pane.show_error(f"Your draft is not saved. {why}"),
        )

        def arrangement() -> Arrangement:
            geometry = bytes(window.saveGeometry().data())
            return Arrangement(
                geometry,
                pane.conversation.chat_id,
                pane.header.inspector.isChecked(),
                chat.split.side_width,
                pane.split.side_width,
                frozenset(chat.sidebar.folded),
            )

        def remember_chat() -> None:
            if mind.settings.get(ARRANGEMENT).chat_id != pane.conversation.chat_id:
                launch(mind.settings.put(ARRANGEMENT, arrangement()), lambda _: None)

        left = mind.settings.get(ARRANGEMENT)
        window.restoreGeometry(QByteArray(left.geometry))
        chat.split.set_side_width(left.list_width)
        pane.split.set_side_width(left.inspector_width)
        chat.sidebar.folded = set(left.folded_projects)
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
            await _start_behind_the_scenes(mind, window, chat, shortcut)
            yield window
        finally:
            window.hide()
            if window.quick_box:
                window.quick_box.hide()
            await incognito.stream.stop(None)
            await mind.come_to_rest()
            await cancel_all()
            try:
                await mind.workspace.drafts.close()
                await mind.settings.put(ARRANGEMENT, arrangement())
                await mind.long_term.shelves.lend(())
            finally:
                await cancel_all()
                if window.quick_box:
                    discard(window.quick_box)
                gone = asyncio.Event()
                window.destroyed.connect(lambda: gone.set())
                discard(window)
                await gone.wait()


async def _start_behind_the_scenes(
    mind: Mind, window: MainWindow, chat: ChatPage, shortcut: GlobalShortcut
) -> None:
    """The rest is imported once the window has been painted, on a thread, so that it stays usable."""
    await asyncio.sleep(_FIRST_PAINT_S)
    for module in (
        "mindloft.workspace.wiring",
        "mindloft.initiative.initiative",
        "mindloft.drives.driver",
        "psutil",
        "markdown_it",
    ):
        await asyncio.to_thread(importlib.import_module, module)
    from mindloft.ui.today.bell import Bell
    from mindloft.ui.tray import Tray

    Tray(window, mind.driver, mind.stream, shortcut)
    Bell(window, mind.driver.reminders, mind.folders.chess)
    _add_quick_ask(mind, window, chat, shortcut)
    await mind.long_term.shelves.lend(())  # A crash may have cut an agent's trial short.
    mind.keep_time()
    mind.initiative.keep_looking()
    mind.idle.enabled = True
    mind.indexer.start()
    launch(_keep_backing_up(mind, chat.pane.show_error), chat.pane.show_error)


def prepare_models(mind: Mind, window: MainWindow, *, load: bool = True) -> None:
    """Load the models while the user finds their words. If that fails, the first turn will say why.

    Whoever downloads a chat model means to work offline, so the search models follow it.
    """

    async def fetch_search_models() -> None:
        await mind.encoders.provide(mind.long_term.index.embedder, ignore)
        await mind.encoders.provide_multilingual(ignore)

    def read_openings(_: None = None) -> None:
        mind.idle.add("", "openings", mind.read_openings)

    def follow_download(target: Path) -> None:
        if target.exists():
            launch(fetch_search_models(), lambda _: None)
            read_openings()

    watch(window, mind.downloads.changed, follow_download)
    watch(window, mind.pool.changed, lambda _: mind.foundation.prober.probe_later(mind.idle))
    mind.foundation.prober.probe_later(mind.idle)

    async def warm_up() -> None:
        model = mind.pool.chat_model
        if isinstance(model, LocalModel) and model.installed:
            engine = await mind.scheduler.prepare(model, Caller("", mind.settings.get(REPLY_OPTIONS), ignore))
            if isinstance(engine, Lease) and len(hardware.thread_counts()) > 2:
                mind.idle.add("", "tuning", partial(engine.tune, ignore, again=False))
            read_openings()
            watch(window, mind.long_term.documents.changed, read_openings)
            watch(window, mind.workshop.permissions.changed, read_openings)
        await mind.classifier.read("")
        if mind.encoders.ready:  # An earlier version's search models serve until these have come.
            await mind.encoders.provide_multilingual(ignore)

    if load:
        launch(warm_up(), lambda _: None)


def _hosting(mind: Mind) -> AbstractAsyncContextManager[Listening]:
    from mindloft.server.hosting import hosting

    return hosting(mind, server.PORT)


async def _keep_backing_up(mind: Mind, show_error: ShowError) -> None:
    while True:
        await asyncio.sleep(_BACKUP_CHECK_S)
        await mind.idle.quiet()
        try:
            await mind.backups.make_if_due()
        except (MindloftError, OSError) as error:
            show_error(f"The automatic backup failed. {explain(error)}")


def _add_pages(mind: Mind, incognito: Workspace, window: MainWindow, shortcut: GlobalShortcut) -> ChatPage:
    chat = chat_page(mind, incognito, partial(window.open_page, "Models"))
    switch = Switch(mind.settings, partial(_hosting, mind))
    launch(switch.run(), chat.pane.show_error)

    def build(name: str) -> QWidget:
        if name == "Chat":
            return chat
        from mindloft.ui.pages import Pages

        return Pages(mind, incognito, window, chat, switch, shortcut).build(name)

    window.build_page = build
    bind_keys(window, chat, mind)
    return chat


def _add_quick_ask(mind: Mind, window: MainWindow, chat: ChatPage, shortcut: GlobalShortcut) -> None:
    """It is built ahead, so that a key press has only to show it."""
    from mindloft.ui.quick.box import QuickBox

    def open_chat(chat_id: str) -> None:
        window.come_forward()
        window.open_page("Chat")
        chat.open(chat_id)

    def open_models() -> None:
        window.come_forward()
        window.open_page("Models")

    pane = chat_pane(mind, mind.workspace, open_models, "quick", small=True)
    pane.strip(suggests=False)
    pane.conversation.open(None)
    box = QuickBox(pane, open_chat)
    box.ensurePolished()
    box.winId()
    window.quick_box = box
    for wanted in (shortcut.pressed, window.quick_ask_wanted):
        wanted.connect(box.summon)
    shortcut.start()
