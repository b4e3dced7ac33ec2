"""The Settings page."""

import asyncio
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from mindloft.drives import login
from mindloft.foundation.options import REPLY_OPTIONS
from mindloft.server.switch import Switch
from mindloft.store.settings import Settings
from mindloft.ui.kit.controls import Choice, label
from mindloft.ui.kit.fields import check_box
from mindloft.ui.kit.panels import Banner, card, field, page, section
from mindloft.ui.kit.tasks import launch, watch
from mindloft.ui.kit.theme import THEME
from mindloft.ui.serving_card import ServingCard


def _tokens(sizes: Iterable[int]) -> dict[float, str]:
    return {size: f"{size:,} tokens (about {round(size * 0.75, -2):,.0f} words)" for size in sizes}


_REPLY_FIELDS: dict[str, tuple[str, str, dict[float, str]]] = {
    "creativity": (
        "Creativity",
        "Lower gives the same answer each time; higher gives more variety and more mistakes.",
        {
            0.0: "None (0)",
            0.3: "Precise (0.3)",
            0.6: "Balanced (0.6)",
            0.9: "Inventive (0.9)",
            1.2: "Wild (1.2)",
        },
    ),
    "reply_length": (
        "Reply length",
        "The most that a reply may run to.",
        _tokens(2**n for n in range(8, 14)),
    ),
    "context": (
        "Context size",
        "How much of a chat the model holds before older turns are summarised. Larger takes more memory.",
        {0: "Automatic"} | _tokens(2**n for n in range(11, 17)),
    ),
    "thinking": (
        "Thinking",
        "Models that can will reason before they answer. Slower, and better at hard questions.",
        {False: "Off", True: "On"},
    ),
}
_AT_LOGIN = "Mindloft waits in the tray, so that schedules fire on time."
_THEMES = {"system": "Same as the system", "light": "Light", "dark": "Dark"}


class SettingsPage(QWidget):
    def __init__(self, settings: Settings, home: Path, switch: Switch) -> None:
        super().__init__()
        self._settings = settings
        self._banner = Banner()
        self._theme = Choice(
            "Theme", lambda name: launch(settings.put(THEME, str(name)), self._banner.show_error)
        )
        self._choices = {
            key: Choice(name, partial(self._change, key)) for key, (name, _, _) in _REPLY_FIELDS.items()
        }
        at_login = self._at_login = check_box("Start at login", "On")
        at_login.clicked.connect(
            lambda on: launch(asyncio.to_thread(login.start_at_login, home, on), self._banner.show_error)
        )
        replies = [field(name, about, self._choices[key]) for key, (name, about, _) in _REPLY_FIELDS.items()]
        self.setLayout(
            page(
                "Settings",
                "Changes are saved as you make them.",
                self._banner,
                section("Replies", card(*replies)),
                section("Appearance", card(field("Theme", "Light or dark.", self._theme))),
                section("Reminders and triggers", card(field("Start at login", _AT_LOGIN, at_login))),
                section("Other programs", ServingCard(settings, switch)),
                section(
                    "Your data",
                    card(
                        label(f"Chats and settings are kept in {home}, which only you can read.", wrap=True)
                    ),
                ),
            )
        )
        watch(
            self,
            settings.changed,
            lambda key: self._refresh() if key in (THEME.key, REPLY_OPTIONS.key) else None,
        )
        self._refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self._at_login.setChecked(login.starts_at_login())

    def _refresh(self) -> None:
        options = self._settings.get(REPLY_OPTIONS)
        for key, (_, _, offered) in _REPLY_FIELDS.items():
            value = getattr(options, key)
            choices = {value: f"{value:,}"} | offered  # The command line can set any value.
            self._choices[key].offer([(choices[each], each) for each in sorted(choices)], value)
        self._theme.offer([(name, key) for key, name in _THEMES.items()], self._settings.get(THEME))

    def _change(self, key: str, value: Any) -> None:
        options = self._settings.get(REPLY_OPTIONS).changed(**{key: value})
        launch(self._settings.put(REPLY_OPTIONS, options), self._banner.show_error)
