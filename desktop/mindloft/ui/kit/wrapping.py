"""Wrapping text in a time that grows only with its length."""

import re

from PySide6.QtGui import QTextOption
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit

_UNBROKEN = re.compile("(?<![^ \t\u2028\u2029])[^ \t\u2028\u2029]{1000}|(?<![^\u2029])[^\u2029]{20000}")
"""A word, or a paragraph, far longer than people write."""


def wrap_quickly(edit: QTextEdit | QPlainTextEdit) -> None:
    """Wrap between words, or anywhere while the text holds a very long run.

    Qt looks for the end of a word afresh on each line that it fills.
    """

    def choose() -> None:
        unbroken = _UNBROKEN.search(edit.document().toRawText())
        modes = QTextOption.WrapMode
        edit.setWordWrapMode(modes.WrapAnywhere if unbroken else modes.WrapAtWordBoundaryOrAnywhere)

    edit.document().contentsChange.connect(choose)  # It comes before the layout does.
