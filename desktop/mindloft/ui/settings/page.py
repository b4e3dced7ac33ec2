"""The Settings page."""

import asyncio
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from mindloft import __version__
from mindloft.core.language import NAMES
from mindloft.drives import login
from mindloft.foundation.options import REPLY_OPTIONS, WORDS_A_TOKEN
from mindloft.foundation.residents import UNLOAD_AFTER
from mindloft.store.settings import Setting, Settings
from mindloft.ui.kit.controls import Choice, button
from mindloft.ui.kit.fields import check_box
from mindloft.ui.kit.panels import Banner, card, field, page, section
from mindloft.ui.kit.tasks import launch, watch
from mindloft.ui.kit.theme import TEXT_SIZE, TEXT_SIZES, THEME
from mindloft.ui.settings.manual import Manual
from mindloft.ui.voice.controls import DICTATED_IN, READ_ALOUD
from mindloft.workspace.prefetch import READ_AHEAD


def _in_words(sizes: Iterable[int]) -> dict[float, str]:
    return {size: f"About {round(size * WORDS_A_TOKEN, -2):,.0f} words" for size in sizes}


_REPLY_FIELDS: dict[str, tuple[str, str, dict[float, str]]] = {
    "creativity": (
        "Creativity",
        "Lower gives the same answer each time; higher gives more variety and more mistakes.",
        {
            0.0: "None",
            0.3: "Precise",
            0.6: "Balanced",
            0.9: "Inventive",
            1.2: "Wild",
        },
    ),
    "reply_length": (
        "Reply length",
        "The most that a reply may run to.",
        _in_words(2**n for n in range(8, 14)),
    ),
    "context": (
        "How much it reads",
        "Past this, the older part of a chat is replaced by notes. More takes more memory.",
        {0: "Automatic"} | _in_words(2**n for n in range(11, 17)),
    ),
    "thinking": (
        "Thinking",
        "Models that can will reason before they answer. Slower, and better at hard questions.",
        {False: "Off", True: "On"},
    ),
}
_AT_LOGIN = "Mindloft waits in the tray, so that reminders come on time."
_PLAIN_FIELDS: dict[str, tuple[Setting[Any], str, dict[Any, str]]] = {
    "Theme": (THEME, "Light or dark.", {"system": "Same as the system", "light": "Light", "dark": "Dark"}),
    "Text size": (
        TEXT_SIZE,
        "Ctrl and + or − change it too.",
        dict(zip(TEXT_SIZES, ("Small", "Normal", "Large", "Larger", "Largest"), strict=True)),
    ),
    "Read while I type": (
        READ_AHEAD,
        "The reply starts sooner. Nothing leaves this computer for it.",
        {True: "On", False: "Off"},
    ),
    "Read replies aloud": (
        READ_ALOUD,
        "In the agent's own voice. Stop or Esc quiets it.",
        {False: "Only when I ask", True: "Always"},
    ),
    "Dictation language": (
        DICTATED_IN,
        "Choosing it helps with short phrases.",
        {"": "Tell from my speech", **NAMES},
    ),
    "Unload the model": (
        UNLOAD_AFTER,
        "Frees its memory. It loads again as you type.",
        {
            5.0: "After 5 idle minutes",
            15.0: "After 15 idle minutes",
            60.0: "After an idle hour",
            0.0: "Never",
        },
    ),
}


class SettingsPage(QWidget):
    def __init__(self, settings: Settings, home: Path, sections: dict[str, QWidget]) -> None:
        super().__init__()
        self._settings = settings
        self._banner = Banner()
        self._plain = {
            name: Choice(name, partial(self._put, each[0])) for name, each in _PLAIN_FIELDS.items()
        }
        self._choices = {
            key: Choice(name, partial(self._change, key)) for key, (name, _, _) in _REPLY_FIELDS.items()
        }
        at_login = self._at_login = check_box("Start at login", "On")
        at_login.clicked.connect(
            lambda on: launch(asyncio.to_thread(login.start_at_login, home, on), self._banner.show_error)
        )
        replies = [field(name, about, self._choices[key]) for key, (name, about, _) in _REPLY_FIELDS.items()]
        theme, size, *speed = (
            field(name, each[1], self._plain[name]) for name, each in _PLAIN_FIELDS.items()
        )
        manual = button("Open the manual", lambda: Manual(self.window()).show(), icon="book-open")
        self.setLayout(
            page(
                "General",
                "Changes are saved as you make them.",
                self._banner,
                section("Appearance", card(theme, size)),
                section("Replies", card(*replies, *speed)),
                section("Reminders and triggers", card(field("Start at login", _AT_LOGIN, at_login))),
                *(section(title, each) for title, each in sections.items()),
                section(
                    "Help",
                    card(
                        field(f"Mindloft {__version__}", "The manual works offline. F1 opens it too.", manual)
                    ),
                ),
            )
        )
        shown = {REPLY_OPTIONS.key, *(each[0].key for each in _PLAIN_FIELDS.values())}
        watch(self, settings.changed, lambda key: self._refresh() if key in shown else None)
        self._refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self._at_login.setChecked(login.starts_at_login())

    def _refresh(self) -> None:
        options = self._settings.get(REPLY_OPTIONS)
        for key, (_, _, offered) in _REPLY_FIELDS.items():
            value = getattr(options, key)
            choices = {value: f"{value:,}"} | offered  # The command line can set any value.
            self._choices[key].offer([(choices[each], each) for each in sorted(choices)], value)
        for name, (setting, _, words) in _PLAIN_FIELDS.items():
            self._plain[name].offer(
                [(text, value) for value, text in words.items()], self._settings.get(setting)
            )

    def _put(self, setting: Setting[Any], value: object) -> None:
        launch(self._settings.put(setting, setting.kind(value)), self._banner.show_error)

    def _change(self, key: str, value: Any) -> None:
        options = self._settings.get(REPLY_OPTIONS).changed(**{key: value})
        launch(self._settings.put(REPLY_OPTIONS, options), self._banner.show_error)
