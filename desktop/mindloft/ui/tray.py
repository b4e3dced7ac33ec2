"""The tray icon, which keeps triggers running with the window closed, and the desktop's notifications."""

import asyncio
import html
import re
from collections.abc import Callable
from shutil import which

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QApplication, QMenu, QSystemTrayIcon

from mindloft.agents.triggers import Arrival
from mindloft.core.text import shorten
from mindloft.drives.driver import Driver
from mindloft.drives.firing import News
from mindloft.specialists.titles import tool_title
from mindloft.ui.kit.tasks import Refresher, launch, watch
from mindloft.ui.places import TODAY
from mindloft.ui.quick.shortcut import GlobalShortcut
from mindloft.ui.window import MainWindow
from mindloft.workspace.stream import ThoughtStream
from mindloft.workspace.turn import Turn

_TRAY_WAIT_MS = 20_000


class Tray(QObject):
    def __init__(
        self, window: MainWindow, driver: Driver, stream: ThoughtStream, shortcut: GlobalShortcut
    ) -> None:
        super().__init__(window)
        self._window = window
        self._driver = driver
        self._stream = stream
        self._shortcut = shortcut
        self._pending = False
        self._icon = QSystemTrayIcon(QApplication.windowIcon(), self)
        self._icon.setToolTip("Mindloft")
        menu = QMenu(window)
        actions: dict[str, Callable[[], object]] = {
            "Open Mindloft": window.come_forward,
            "Quick ask": window.quick_ask_wanted.emit,
            TODAY: self._open_today,
            "Quit": window.quit,
        }
        for words, act in actions.items():
            menu.addAction(words).triggered.connect(lambda _=False, act=act: act())
        self._icon.setContextMenu(menu)
        self._icon.activated.connect(
            lambda why: window.come_forward() if why == QSystemTrayIcon.ActivationReason.Trigger else None
        )
        self._icon.messageClicked.connect(self._open_today)
        window.stays_running = self._stays_running
        refresh = Refresher(self._reload, lambda _: None)
        for notifier in (driver.inbox.changed, driver.timetable.changed):
            watch(self, notifier, refresh)
        for turns in (stream.asking, stream.changed):
            watch(self, turns, refresh)
        watch(self, stream.asking, self._announce_question)
        watch(self, driver.firing.news, self.announce)
        shortcut.changed.connect(lambda: refresh())
        if not QSystemTrayIcon.isSystemTrayAvailable():  # At login, the desktop's tray may come after us.
            QTimer.singleShot(_TRAY_WAIT_MS, self, refresh)
        refresh()

    def announce(self, news: News) -> None:
        """With no tray, through notify-send where there is one. The window asks for attention in any case."""
        text = shorten(re.sub(r"\\(.)|\*\*", r"\1", news.text), 200)
        title, text = ("Reminder", text) if text == news.title else (news.title, text)
        QApplication.alert(self._window)
        if QSystemTrayIcon.isSystemTrayAvailable():
            self._icon.show()
            self._icon.showMessage(title, text.replace("<", "‹").replace(">", "›"))
        elif program := which("notify-send"):
            launch(_notify(program, title, html.escape(text, quote=False)), lambda _: None)

    def _announce_question(self, turn: Turn) -> None:
        situation = self._stream.situation(turn.reply.chat_id)
        if turn.waiting and situation and (situation.request.chain or not self._window.isActiveWindow()):
            self.announce(
                News(f"{situation.agent.name} needs your approval", tool_title(turn.waiting[0].call.tool))
            )

    def _stays_running(self) -> bool:
        needed = self._pending or self._shortcut.is_held or bool(self._stream.turns)
        if staying := needed and self._icon.isVisible():
            self._icon.showMessage(
                "Mindloft is still running", "For Quick ask, reminders and triggers. Quit from its icon."
            )
        return staying

    def _open_today(self) -> None:
        self._window.come_forward()
        self._window.open_page(TODAY)

    async def _reload(self) -> None:
        armed, letters = await self._driver.timetable.armed(), await self._driver.inbox.letters()
        self._pending = any(each.due or isinstance(each.trigger.cause, Arrival) for each in armed)
        count = len(await self._stream.kept_approvals())
        count += sum(len(turn.waiting) for turn in self._stream.turns)
        count += sum(not letter.item.read for letter in letters)
        self._window.show_count(TODAY, count)
        if QSystemTrayIcon.isSystemTrayAvailable():
            self._icon.setVisible(
                self._pending or self._shortcut.is_held or bool(count) or not self._window.isVisible()
            )


async def _notify(program: str, title: str, text: str) -> None:
    quiet = asyncio.subprocess.DEVNULL
    process = await asyncio.create_subprocess_exec(
        program, "--app-name=Mindloft", "--", title, text, stdout=quiet, stderr=quiet
    )
    await process.wait()
