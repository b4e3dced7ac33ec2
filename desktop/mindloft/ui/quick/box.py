"""The Quick ask box: a small chat, with the selection or the clipboard at hand."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QLocale, Qt, QTimer
from PySide6.QtGui import QClipboard, QCursor, QGuiApplication, QTextCursor
from PySide6.QtWidgets import QWidget

from mindloft.core.prompts import prompt
from mindloft.core.text import clean, shorten
from mindloft.ui.chat.pane import ChatPane
from mindloft.ui.kit.controls import Choice, button, column, frame, icon_button, label, row, show_menu
from mindloft.ui.kit.fields import check_box
from mindloft.ui.kit.focus import move_focus
from mindloft.ui.kit.theme import GRID
from mindloft.workspace.request import TurnRequest

_LONGEST_REWORKED, _LONGEST_REMINDER = 4000, 200
_LANGUAGES = ("English", "French", "German", "Italian", "Portuguese", "Spanish")
_STYLES = {
    "Fix mistakes": "correct",
    "Clearer": "clearer",
    "Shorter": "shorter",
    "More formal": "formal",
    "Friendlier": "friendly",
}
_SECRET_MARKS = ("passwordManagerHint", "ExcludeClipboardContentFromMonitorProcessing", "ConcealedType")
"""In the names of the formats that password managers add to what they copy."""
_SOME_TIME = "tomorrow at 9"


def texts_at_hand() -> dict[str, str]:
    """By where each came from. Only X11 and Wayland let one program see another's selection."""
    clipboard, found = QGuiApplication.clipboard(), dict[str, str]()
    for name, mode in (("Selected", QClipboard.Mode.Selection), ("Copied", QClipboard.Mode.Clipboard)):
        data = clipboard.mimeData(mode) if name == "Copied" or clipboard.supportsSelection() else None
        if data and not any(mark in kind for kind in data.formats() for mark in _SECRET_MARKS):
            text = clean(data.text()).strip()
            if text and text not in found.values():
                found[name] = text
    return found


class QuickBox(QWidget):
    """The text at hand may be anything, so it is sent only when a button or the tick says so."""

    def __init__(self, pane: ChatPane, open_chat: Callable[[str], object]) -> None:
        super().__init__(None, Qt.WindowType.Dialog | Qt.WindowType.WindowStaysOnTopHint)
        self.setWindowTitle("Quick ask")
        self.setAutoFillBackground(True)
        self.resize(GRID * 78, GRID * 60)
        self.pane, self._open_chat = pane, open_chat
        self._source = Choice("Text at hand", lambda _: None)
        self._include = check_box("Ask about it")
        self._nothing = label(
            "Select or copy some text first, to rewrite, translate or summarise it.", "small", wrap=True
        )
        rewrite = button("Rewrite", lambda: self._offer_styles(rewrite), icon="pencil-simple")
        translate = button("Translate", lambda: self._offer_languages(translate), icon="translate")
        summarise = button("Summarise", self._summarise, icon="list-bullets")
        self._needing_text = (self._source, self._include, rewrite, translate, summarise)
        self._to_window = icon_button("arrow-square-out", "Open in the main window", self._move_to_window)
        remind = button("Remind me", self._start_reminder, icon="alarm")
        actions = row(rewrite, translate, summarise, remind, None, self._to_window)
        top = frame(
            "header", column(self._nothing, row(self._source, self._include, grow=0), actions, pad=(3, 1.5))
        )
        layout = column(top, pane, gap=0)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        keys = {
            "Alt+R": rewrite,
            "Alt+T": translate,
            "Alt+S": summarise,
            "Alt+M": remind,
            "Alt+A": self._include,
        }
        for sequence, control in keys.items():
            control.setShortcut(sequence)
            control.setToolTip(sequence)
        pane.sending.enrich = self._with_text
        pane.composer.stopped.connect(lambda: None if pane.conversation.turn else self.hide())
        pane.composer.sent.connect(lambda: self._include.setChecked(False))
        pane.conversation.changed.connect(
            lambda: self._to_window.setVisible(pane.conversation.chat is not None)
        )
        self._offer({})

    def summon(self) -> None:
        """It starts afresh, unless it was put away while a reply was under way or waiting."""
        if self.isHidden():
            if not self.pane.conversation.turn:
                self.pane.open(None)
            screen = QGuiApplication.screenAt(QCursor.pos()) or QGuiApplication.primaryScreen()
            area = screen.availableGeometry()
            self.move(
                area.center().x() - self.width() // 2, area.top() + (area.height() - self.height()) // 3
            )
        self.show()
        self.raise_()
        self.activateWindow()
        self.pane.setFocus()
        # The other program may be slow to hand its text over, and Wayland gives it only to the active window.
        QTimer.singleShot(60, self, lambda: self._offer(texts_at_hand()))

    def focusNextPrevChild(self, forward: bool) -> bool:
        return move_focus(self, forward)

    @property
    def _text(self) -> str:
        return str(self._source.currentData() or "")

    def _offer(self, texts: dict[str, str]) -> None:
        self._source.offer([(f"{name}: “{shorten(text, 48)}”", text) for name, text in texts.items()], None)
        self._include.setChecked(False)
        self._nothing.setVisible(not texts)
        for control in self._needing_text:
            control.setEnabled(bool(texts))
        for control in (self._source, self._include):
            control.setVisible(bool(texts))

    def _with_text(self, text: str, request: TurnRequest) -> tuple[str, TurnRequest]:
        if not self._include.isChecked():
            return text, request
        return f"{text}\n\n{self._text}", replace(request, quotes=True)

    def _offer_styles(self, anchor: QWidget) -> None:
        show_menu(
            anchor, [(words, "pencil-simple", partial(self._rework, key)) for words, key in _STYLES.items()]
        )

    def _offer_languages(self, anchor: QWidget) -> None:
        own = QLocale.languageToString(QLocale().language())
        languages = sorted(_LANGUAGES, key=lambda language: language != own)
        show_menu(
            anchor,
            [(f"Into {name}", "translate", partial(self._rework, "translate", name)) for name in languages],
        )

    def _rework(self, job: str, language: str = "") -> None:
        if len(self._text) > _LONGEST_REWORKED:
            self.pane.show_error(
                f"That has {len(self._text):,} characters, and up to {_LONGEST_REWORKED:,} can be rewritten "
                "or translated at once. Select a part of it."
            )
            return
        words = prompt(f"quick.{job}", language=language, text=self._text)
        self.pane.sending.send_words(words, quotes=True, reworks=True)

    def _summarise(self) -> None:
        """A long text takes the usual way, on which all of it is read."""
        words = prompt("quick.summarise", text=self._text)
        self.pane.sending.send_words(words, quotes=True, reworks=len(self._text) <= _LONGEST_REWORKED)

    def _start_reminder(self) -> None:
        """The time is left selected, to be typed over."""
        edit, opening = self.pane.composer.edit, "Remind me "
        about = edit.toPlainText().strip() or shorten(self._text, _LONGEST_REMINDER)
        if not about.startswith(opening):
            edit.setPlainText(f"{opening}{_SOME_TIME} to {about}")
            cursor = edit.textCursor()
            cursor.setPosition(len(opening))
            cursor.setPosition(len(opening + _SOME_TIME), QTextCursor.MoveMode.KeepAnchor)
            edit.setTextCursor(cursor)
        self._include.setChecked(False)
        edit.setFocus()

    def _move_to_window(self) -> None:
        if chat_id := self.pane.conversation.chat_id:
            self.hide()
            self._open_chat(chat_id)
