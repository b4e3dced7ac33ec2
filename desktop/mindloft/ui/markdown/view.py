"""Markdown as a column of prose and code widgets."""

from string import Template

from PySide6.QtWidgets import QWidget

from mindloft.ui.kit.controls import column, discard
from mindloft.ui.kit.text_view import TextView
from mindloft.ui.kit.theme import SIZES, theme
from mindloft.ui.markdown.blocks import Block, Code, Prose, settled_length, split_blocks
from mindloft.ui.markdown.code import CodeView

_STYLE = Template("""
    p, ul, ol, table, blockquote { margin-top: 0; margin-bottom: ${grid}px; }
    li ul, li ol { margin-bottom: 0; }
    p, li { line-height: 115%; }
    h1, h2 { font-size: large; }
    h3, h4, h5, h6 { font-size: medium; }
    h1, h2, h3, h4, h5, h6 { font-weight: 600; margin-top: ${grid}px; margin-bottom: 4px; }
    strong { font-weight: 600; }
    code { font-family: "$mono"; background-color: $hover; }
    blockquote { color: $muted; margin-left: 16px; }
    table { border-collapse: collapse; }
    td, th { border: 1px solid $border; }
    th { background-color: $sunken; text-align: left; }
    a { color: $accent; }
""")


class MarkdownView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._column = column()
        self.setLayout(self._column)
        self._shown: list[tuple[Block | None, TextView | CodeView]] = []
        self._settled_text = ""
        self._settled: list[Block] = []
        theme().changed.connect(self._restyle)

    def show_text(self, text: str, *, growing: bool = False) -> None:
        """While a text is ``growing``, only its end is laid out again: the model needs the cores."""
        if not growing or not text.startswith(self._settled_text):
            self._settled_text, self._settled = "", []
        tail = text[len(self._settled_text) :]
        if growing and (length := settled_length(tail)):
            self._settled += split_blocks(tail[:length])
            self._settled_text, tail = self._settled_text + tail[:length], tail[length:]
        self._show([*self._settled, *split_blocks(tail)])

    def _restyle(self) -> None:
        blocks = [block for block, _ in self._shown if block]
        self._shown = [(None, widget) for _, widget in self._shown]
        self._show(blocks)

    def _show(self, blocks: list[Block]) -> None:
        for position, block in enumerate(blocks):
            old, widget = self._shown[position] if position < len(self._shown) else (None, None)
            if old == block:
                continue
            if widget is None or isinstance(widget, CodeView) != isinstance(block, Code):
                self._drop_from(position)
                widget = CodeView() if isinstance(block, Code) else TextView("Reply")
                self._column.addWidget(widget)
            self._shown[position : position + 1] = [(block, widget)]
            if isinstance(widget, CodeView) and isinstance(block, Code):
                widget.show_code(block)
            elif isinstance(widget, TextView) and not isinstance(block, Code):
                if not isinstance(old, Prose):
                    _dress(widget)
                widget.setHtml(block.html)
        self._drop_from(len(blocks))

    def _drop_from(self, position: int) -> None:
        for _, widget in self._shown[position:]:
            self._column.removeWidget(widget)
            discard(widget)
        del self._shown[position:]


def _dress(view: TextView) -> None:
    style = _STYLE.substitute({**SIZES, **theme().colours}, mono=theme().code_font().family())
    view.document().setDefaultStyleSheet(style)
    view.document().setIndentWidth(24)
