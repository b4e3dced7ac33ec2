"""Markdown as HTML that is safe to show. Whoever shows it says how code and formulas are drawn."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING, Any

from mindloft.core.markdown_effort import affordable_lines, split_lines
from mindloft.ui.markdown import formulas

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_MOST_BOXES = 150
"""Blocks of code and tables."""
_BOXES = ("fence", "code_block", "table_open")
_TASKS = {"[ ] ": "unchecked", "[x] ": "checked", "[X] ": "checked"}


@dataclass(frozen=True)
class Code:
    text: str
    language: str


@dataclass(frozen=True)
class Formula:
    tex: str
    display: bool

    @property
    def source(self) -> str:
        return f"$${self.tex}$$" if self.display else f"${self.tex}$"


@dataclass(frozen=True)
class Painters:
    """Each gives HTML. By default it is what suits another program."""

    code: Callable[[Code], str] = lambda code: f"<pre>{escape(code.text)}</pre>"
    formula: Callable[[Formula], str] = lambda formula: escape(formula.source)


def render(markdown: str, painters: Painters, *, maths: bool = True) -> str:
    """What would take too long to format is left as it was written, in one last block of code."""
    lines = split_lines(markdown)
    formatted, parser = affordable_lines(lines), _parser(maths)
    tokens = parser.parse("\n".join(lines[:formatted]))
    boxes = [token.map[0] for token in tokens if token.type in _BOXES and token.map]
    if len(boxes) > _MOST_BOXES:
        formatted = boxes[_MOST_BOXES]
        tokens = parser.parse("\n".join(lines[:formatted]))
    _mark_tasks(tokens)
    html = parser.renderer.render(tokens, parser.options, {"painters": painters}).strip()
    rest = "\n".join(lines[formatted:]).strip("\n")
    return f"{html}{painters.code(Code(rest, ''))}" if rest else str(html)


def settled_length(markdown: str) -> int:
    """The length of the start of a growing text that more text can no longer change."""
    lines = markdown.split("\n")
    if len(lines) == 1 or affordable_lines(lines) < len(lines):
        return 0
    blocks = [token.map[0] for token in _parser(True).parse(markdown) if token.level == 0 and token.map]
    # With no blank line before it, a block may be a line of a formula that is not closed yet.
    starts = [start for start in blocks if not start or not lines[start - 1].strip()]
    if len(starts) < 2:
        return 0
    # Until its line is complete, the last block may yet turn out to belong to the one before.
    start = starts[-1] if starts[-1] < len(lines) - 1 or len(lines[-1]) > 12 else starts[-2]
    return sum(len(line) + 1 for line in lines[:start])


@functools.cache
def _parser(maths: bool) -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable(["table", "strikethrough"])
    parser.disable("reference")  # A line such as "[1]: note" would vanish.
    if maths:
        formulas.add_formulas(parser)
    parser.add_render_rule("image", lambda _, tokens, index, *__: f"[image: {escape(tokens[index].content)}]")
    parser.add_render_rule("table_open", lambda *_: '<table cellspacing="0" cellpadding="6">')
    for kind in ("fence", "code_block", formulas.INLINE, formulas.BLOCK):
        parser.add_render_rule(kind, _paint)
    return parser


def _paint(_: object, tokens: Sequence["Token"], index: int, __: object, given: dict[str, Any]) -> str:
    token = tokens[index]
    painters: Painters = given["painters"]
    if token.type not in (formulas.INLINE, formulas.BLOCK):
        return painters.code(Code(token.content.removesuffix("\n"), "".join(token.info.split()[:1])))
    html = painters.formula(Formula(token.content, token.meta["display"]))
    return f'<p align="center">{html}</p>' if token.type == formulas.BLOCK else html


def _mark_tasks(tokens: Sequence["Token"]) -> None:
    """Qt draws a box for a list item of either class."""
    for item, inline in zip(tokens, tokens[2:], strict=False):
        state = _TASKS.get(inline.content[:4])
        if item.type == "list_item_open" and state and inline.children and inline.children[0].type == "text":
            item.attrSet("class", state)
            inline.children[0].content = inline.children[0].content[4:]
