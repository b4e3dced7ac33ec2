"""The window's keyboard shortcuts."""

from functools import partial

from mindloft.mind import Mind
from mindloft.ui.chat.page import ChatPage
from mindloft.ui.kit.controls import Action
from mindloft.ui.kit.tasks import launch
from mindloft.ui.kit.theme import TEXT_SIZE, TEXT_SIZES
from mindloft.ui.places import PAGES
from mindloft.ui.window import MainWindow


def bind_keys(window: MainWindow, chat: ChatPage, mind: Mind) -> None:
    def in_chat(action: Action) -> Action:
        return lambda: (window.open_page("Chat"), action())

    def open_help() -> None:
        from mindloft.ui.settings.manual import Manual

        Manual(window, PAGES[window.page_name][1].manual).show()

    def zoom(step: int) -> None:
        """No step goes back to the normal size."""
        sizes, size = list(TEXT_SIZES), mind.settings.get(TEXT_SIZE)
        nearest = min(range(len(sizes)), key=lambda number: abs(sizes[number] - size))
        size = sizes[min(max(nearest + step, 0), len(sizes) - 1)] if step else TEXT_SIZE.default
        launch(mind.settings.put(TEXT_SIZE, size), chat.pane.show_error)

    async def open_palette() -> None:
        from mindloft.ui.finding import Finder
        from mindloft.ui.palette import Entry, Palette

        actions = [Entry(name, icon, action, keys) for keys, (name, icon, action) in keyed.items()]
        await Palette(window, Finder(mind, window, chat, actions).find).run()

    keyed: dict[str, tuple[str, str, Action]] = {
        "Ctrl+N": ("New chat", "plus", in_chat(chat.new_chat)),
        "Ctrl+Shift+N": ("Switch incognito on or off", "eye-slash", in_chat(chat.toggle_incognito)),
        "Ctrl+F": ("Search chats", "magnifying-glass", in_chat(chat.search)),
        "Ctrl+L": ("Write a message", "chat-circle", in_chat(chat.setFocus)),
        "Ctrl+I": ("Show or hide the inspector", "question", in_chat(chat.toggle_inspector)),
        "F1": ("Help for this page", "book-open", open_help),
        "Ctrl+=": ("Zoom in: larger text", "magnifying-glass-plus", partial(zoom, 1)),
        "Ctrl+-": ("Zoom out: smaller text", "magnifying-glass-minus", partial(zoom, -1)),
        "Ctrl+0": ("Zoom to normal", "text-aa", partial(zoom, 0)),
        "Ctrl+Q": ("Quit", "x", window.quit),
    }
    for keys, (_, _, action) in keyed.items():
        window.bind(keys, action)
    window.bind("Ctrl++", partial(zoom, 1))
    window.bind("Ctrl+K", lambda: launch(open_palette(), chat.pane.show_error))
    window.bind("Ctrl+,", partial(window.open_page, "General"))
