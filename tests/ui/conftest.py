import asyncio

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QLabel,
    QMenu,
    QPlainTextEdit,
    QTextEdit,
    QToolButton,
    QWidget,
)

from mindloft.ui.assembly import open_window
from mindloft.ui.kit.loop import EventLoop
from mindloft.ui.places import PAGES
from tests.support.helpers import until


class UnbrokenLoop(EventLoop):
    """pytest-qt handles Qt's events between a test and its fixtures, while the loop is formally stopped."""

    def call_soon(self, callback, *args, context=None):
        def run():
            before = asyncio._get_running_loop()
            asyncio._set_running_loop(self)
            try:
                callback(*args)
            finally:
                asyncio._set_running_loop(before)

        return super().call_soon(run, context=context)


def pytest_asyncio_loop_factories(config, item):
    return {"qt": UnbrokenLoop}


def name_of(widget):
    return widget.accessibleName() or (widget.text() if isinstance(widget, QAbstractButton) else "")


class Person:
    """Uses the window as a person does: finds controls by their accessible names, types, clicks and reads."""

    def __init__(self, window, qtbot):
        self.window = window
        self._qtbot = qtbot

    def all(self, name, kind=QWidget):
        found = [
            each for each in self.window.findChildren(kind) if name_of(each) == name and each.isVisible()
        ]
        return sorted(found, key=lambda each: each.mapToGlobal(each.rect().topLeft()).y())

    async def find(self, name, kind=QWidget, index=-1):
        return (await until(lambda: [each for each in self.all(name, kind) if each.isEnabled()], 20))[index]

    async def click(self, name, index=-1):
        button = await self.find(name, QAbstractButton, index)
        self._qtbot.mouseClick(button, Qt.MouseButton.LeftButton, pos=QPoint(10, button.height() // 2))

    async def go(self, page):
        """Open a page by its place on the rail, and then its tab."""
        place, _ = PAGES[page]
        rail = [button for button in self.window.findChildren(QToolButton) if name_of(button) == place.name]
        self._qtbot.mouseClick(rail[0], Qt.MouseButton.LeftButton)
        if len(place.pages) > 1:
            await self.click(page, index=0)

    async def type(self, name, text, enter=True):
        edit = await self.find(name)
        edit.selectAll()
        self._qtbot.keyClicks(edit, text)
        if enter:
            self._qtbot.keyClick(edit, Qt.Key.Key_Return)

    async def press(self, keys):
        self.window.activateWindow()
        await until(self.window.isActiveWindow, 20)
        self._qtbot.keySequence(self.window, keys)

    async def key(self, *keys):
        """Press keys wherever the focus is."""
        for name in keys:
            self._qtbot.keySequence(await until(self.focused, 20), name)
            await asyncio.sleep(0.02)

    async def write(self, text):
        for letter in text:
            self._qtbot.keyClicks(await until(self.focused, 20), letter)

    def focused(self):
        """With no window manager, nothing else gives the keyboard to a dialog, or back."""
        active = QApplication.activeModalWidget() or self.window
        if not active.isActiveWindow():
            active.activateWindow()
        return QApplication.activePopupWidget() or (active.isActiveWindow() and active.focusWidget())

    async def tab_to(self, name, most=25):
        await self.find(name)
        for presses in range(most + 1):
            if name_of(await until(self.focused, 20)) == name:
                return presses
            await self.key("Tab")
        return pytest.fail(f"{name} is more than {most} Tabs away")

    async def pick(self, text):
        """Choose from the open menu."""
        menu = await until(
            lambda: next((each for each in self.window.findChildren(QMenu) if each.isVisible()), None), 20
        )
        action = next(action for action in menu.actions() if action.text().startswith(text))
        self._qtbot.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(action).center())

    async def choose(self, name, text):
        box = await self.find(name, QComboBox)
        await until(lambda: box.findText(text, Qt.MatchFlag.MatchStartsWith) >= 0, 20)
        box.setCurrentIndex(box.findText(text, Qt.MatchFlag.MatchStartsWith))
        box.activated.emit(box.currentIndex())

    def text(self):
        """Everything that can be read in the window."""
        shown = [each for each in self.window.findChildren(QWidget) if each.isVisible()]
        texts = [each.text() for each in shown if isinstance(each, QLabel | QAbstractButton)]
        return "\n".join(
            texts + [each.toPlainText() for each in shown if isinstance(each, QTextEdit | QPlainTextEdit)]
        )

    async def sees(self, text, seconds=20):
        try:
            await until(lambda: text in self.text(), seconds)
        except TimeoutError:
            pytest.fail(f"{text!r} never appeared in:\n{self.text()}")

    async def send(self, text):
        """Send a message and wait until its reply has ended."""
        before = len(self.all("Regenerate"))
        await self.type("Message", text)
        await until(lambda: len(self.all("Regenerate")) > before and self.all("Send"))

    def replies(self):
        return [view.toPlainText() for view in self.all("Reply")]


@pytest.fixture(scope="session", autouse=True)
def application(qapp):
    qapp.setQuitOnLastWindowClosed(False)


@pytest.fixture
async def person(mind, qtbot):
    async with open_window(mind) as window:
        mind.idle.enabled = False
        yield Person(window, qtbot)
