"""Builds the window, handing each view the few parts of the Mind that it needs."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

import msgspec
from PySide6.QtCore import QByteArray

from mindloft.core.events import ignore
from mindloft.foundation.options import REPLY_OPTIONS
from mindloft.foundation.scheduler import Caller
from mindloft.foundation.specs import LocalModel
from mindloft.mind import Mind
from mindloft.store.settings import Setting
from mindloft.ui.chat.actions import ChatActions
from mindloft.ui.chat.composer import Composer
from mindloft.ui.chat.conversation import Conversation
from mindloft.ui.chat.header import Header
from mindloft.ui.chat.page import ChatPage
from mindloft.ui.chat.sending import Sender
from mindloft.ui.chat.setup import SetupCard
from mindloft.ui.chat.sidebar import Sidebar
from mindloft.ui.chat.welcome import Welcome
from mindloft.ui.inspector.follower import Follower
from mindloft.ui.inspector.panel import Inspector
from mindloft.ui.kit.controls import Action, discard
from mindloft.ui.kit.panels import Activity, Banner
from mindloft.ui.kit.tasks import cancel_all, launch, watch
from mindloft.ui.kit.theme import THEME, theme
from mindloft.ui.models.cards import Cards
from mindloft.ui.models.page import ModelsPage
from mindloft.ui.palette import Entry, Palette
from mindloft.ui.settings_page import SettingsPage
from mindloft.ui.window import MainWindow, PageEntry


class Arrangement(msgspec.Struct, frozen=True):
    geometry: bytes = b""
    chat_id: str | None = None
    inspector: bool = True


ARRANGEMENT = Setting("window", Arrangement, Arrangement())


@asynccontextmanager
async def open_window(mind: Mind) -> AsyncIterator[MainWindow]:
    """Show the window as it was left. On leaving, its work is cancelled and its arrangement saved."""
    theme().apply(mind.settings.get(THEME))
    window = MainWindow()
    watch(window, mind.settings.changed, lambda _: theme().apply(mind.settings.get(THEME)))
    chat = _build_chat_page(mind, window)
    window.add_page(PageEntry("Chat", "chat-circle", lambda: chat))
    window.add_page(PageEntry("Models", "cube", partial(_build_models_page, mind), at_foot=True))
    window.add_page(
        PageEntry("Settings", "gear-six", lambda: SettingsPage(mind.settings, mind.folders.home), True)
    )

    def arrangement() -> Arrangement:
        geometry = bytes(window.saveGeometry().data())
        return Arrangement(geometry, chat.conversation.chat_id, chat.header.inspector.isChecked())

    def remember_chat() -> None:
        if mind.settings.get(ARRANGEMENT).chat_id != chat.conversation.chat_id:
            launch(mind.settings.put(ARRANGEMENT, arrangement()), lambda _: None)

    left = mind.settings.get(ARRANGEMENT)
    window.restoreGeometry(QByteArray(left.geometry))
    chat.header.inspector.setChecked(left.inspector)
    chat.conversation.open(left.chat_id)
    chat.conversation.changed.connect(remember_chat)
    window.open_page("Chat")
    window.show()
    mind.idle.enabled = True
    try:
        yield window
    finally:
        window.hide()
        await mind.stream.stop(None)
        await mind.idle.drop(None)
        await mind.downloads.close()
        await cancel_all()
        try:
            await mind.settings.put(ARRANGEMENT, arrangement())
        finally:
            await cancel_all()
            gone = asyncio.Event()
            window.destroyed.connect(lambda: gone.set())
            discard(window)
            await gone.wait()


def preload(mind: Mind) -> None:
    """Load the chat model while the user finds their words. If that fails, the first turn will say why."""
    model = mind.pool.chat_model
    if isinstance(model, LocalModel) and model.installed:
        launch(
            mind.scheduler.prepare(model, Caller("", mind.settings.get(REPLY_OPTIONS), ignore)),
            lambda _: None,
        )


def _build_models_page(mind: Mind) -> ModelsPage:
    return ModelsPage(Cards(mind.pool, mind.library, mind.downloads, mind.measure, Activity()), mind.agents)


def _build_chat_page(mind: Mind, window: MainWindow) -> ChatPage:
    open_models = partial(window.open_page, "Models")
    activity, banner, composer, inspector = Activity(), Banner(), Composer(), Inspector()

    def try_it(text: str) -> None:
        composer.edit.setPlainText(text)
        composer.submitted.emit()

    welcome = Welcome(try_it)
    actions = ChatActions(mind.chats, mind.agents, mind.importer, mind.exporter, mind.delete_chat, activity)
    conversation = Conversation(mind.chats, mind.messages, mind.stream, welcome, banner.show_error)
    sender = Sender(mind.stream, mind.pool, mind.agents, mind.settings, conversation, composer, banner)
    Follower(inspector, conversation, mind.agents, mind.messages, mind.traces, banner.show_error)
    setup = SetupCard(mind.pool, mind.downloads, open_models)
    sidebar, header = (
        Sidebar(mind.chats, mind.search, actions),
        Header(mind.pool, open_models, banner.show_error),
    )
    page = ChatPage(
        mind.agents,
        actions,
        sidebar,
        header,
        conversation,
        welcome,
        composer,
        inspector,
        [setup, activity, banner],
    )
    setup.refresh()

    def in_chat(action: Action) -> Action:
        return lambda: (window.open_page("Chat"), action())

    keyed: dict[str, Entry] = {
        "Ctrl+N": ("New chat", "plus", page.new_chat),
        "Ctrl+F": ("Search chats", "magnifying-glass", sidebar.query.setFocus),
        "Ctrl+I": ("Show or hide the inspector", "brain", header.inspector.toggle),
    }

    async def open_palette() -> None:
        of_chat = actions.for_chat(conversation.chat) if conversation.chat else []
        here: list[Entry] = [*keyed.values(), *filter(None, [*of_chat, *actions.for_all()])]
        chats: list[Entry] = [
            (c.title, "chat-circle", partial(conversation.open, c.id)) for c in await mind.chats.all()
        ]
        pages: list[Entry] = [
            (f"Go to {e.name}", e.icon, partial(window.open_page, e.name)) for e in window.entries.values()
        ]
        await Palette(
            window, [*pages, *((name, icon, in_chat(act)) for name, icon, act in (*here, *chats))]
        ).run()

    for keys, (_, _, action) in keyed.items():
        window.bind(keys, in_chat(action))
    window.bind("Ctrl+K", lambda: launch(open_palette(), banner.show_error))
    window.bind("Esc", sender.stop)
    window.bind("Ctrl+,", partial(window.open_page, "Settings"))
    window.bind("Ctrl+Q", window.close)
    return page
