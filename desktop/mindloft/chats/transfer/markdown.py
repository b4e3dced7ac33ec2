"""Making text safe for an exported Markdown file, where a viewer would obey tags and load pictures."""

import functools
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from mindloft.core.markdown_effort import affordable_lines, split_lines

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_ACTIVE = re.compile(r"\\\\|\\?<(?=[A-Za-z/!?])|!\[|\]:")
"""What starts a tag, a picture or a link's definition, which would reach into other messages."""
_ESCAPED = {"<": "&lt;", "\\<": "&lt;", "![": "!\\[", "]:": "]\\:", "\\\\": "\\\\"}
_MARK = "\ue000"
_CODE = ("code_inline", "code_block", "fence")
_LIVE = ("html_inline", "html_block", "image")
_NEXT_MESSAGE = "\n\n# Next\n"


def literal(text: str) -> str:
    """The window shows what the user typed as plain text, and so must a Markdown viewer."""
    text = re.sub(r"[\\`*<\[~|]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)", r"\\\g<0>", text)
    text = re.sub(r"^([ \t]*)([#>=-])", r"\1\\\2", text, flags=re.M)
    return re.sub(r"(?<=\S)\n(?=[ \t]*\S)", "  \n", text)


def fenced(text: str) -> str:
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 3)
    return f"{fence}\n{text}\n{fence}"


def inert(reply: str) -> str:
    """A reply's Markdown, with tags and pictures as text, its code untouched, and no fence left open.

    A reply that viewers would still read in different ways, or that is too much to parse, is fenced whole.
    """
    if not _ACTIVE.search(reply) and "```" not in reply and "~~~" not in reply:
        return reply
    lines = split_lines(reply)
    if affordable_lines(lines) < len(lines):
        return fenced(reply)
    in_code = set.intersection(*(_places_in_code(dialect, reply) for dialect in _dialects()))
    text = _ACTIVE.sub(lambda sign: sign[0] if sign.start() in in_code else _ESCAPED[sign[0]], reply)
    last = _dialects()[0].parse(text + _NEXT_MESSAGE)[-1]
    if last.type == "fence":
        text += f"\n{last.markup}"
    return text if all(_is_inert(dialect, text) for dialect in _dialects()) else fenced(reply)


@functools.cache
def _dialects() -> tuple["MarkdownIt", "MarkdownIt"]:
    """CommonMark to the letter, and with tables, whose bars cut through code."""
    from markdown_it import MarkdownIt

    strict = MarkdownIt("commonmark")
    strict.validateLink = lambda url: True  # type: ignore[method-assign]
    return strict, MarkdownIt("commonmark").enable("table")


def _flattened(tokens: list["Token"]) -> Iterator["Token"]:
    for token in tokens:
        yield token
        yield from token.children or ()


def _places_in_code(dialect: "MarkdownIt", reply: str) -> set[int]:
    """The parser gives no places within a line, so each sign carries its own through the parse."""
    unmarked = reply.replace(_MARK, "\ue001")
    marked = _ACTIVE.sub(lambda sign: f"{_ESCAPED[sign[0]]}{_MARK}{sign.start()}{_MARK}", unmarked)
    code = "".join(token.content for token in _flattened(dialect.parse(marked)) if token.type in _CODE)
    return {int(place) for place in code.split(_MARK)[1::2]}


def _is_inert(dialect: "MarkdownIt", text: str) -> bool:
    tokens = dialect.parse(text + _NEXT_MESSAGE)
    leaves_nothing_open = tokens[-1].type == "heading_close"
    return leaves_nothing_open and not any(token.type in _LIVE for token in _flattened(tokens))
