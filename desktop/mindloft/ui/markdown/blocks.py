"""Cutting Markdown into prose, as HTML that is safe to show, and code."""

import functools
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING

from mindloft.core.markdown_effort import affordable_lines, split_lines

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_MOST_BLOCKS = 150


@dataclass(frozen=True)
class Prose:
    html: str


@dataclass(frozen=True)
class Code:
    text: str
    language: str


Block = Prose | Code


@functools.cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable(["table", "strikethrough"])
    parser.disable("reference")  # A line such as "[1]: note" would vanish.
    parser.add_render_rule("image", lambda _, tokens, index, *__: f"[image: {escape(tokens[index].content)}]")
    parser.add_render_rule("table_open", lambda *_: '<table cellspacing="0" cellpadding="6">')
    return parser


def split_blocks(markdown: str) -> list[Block]:
    """Code inside a list becomes a block of its own too, and the list carries on after it.

    What would take too long to format is left as it was written, in one last block.
    """
    lines = split_lines(markdown)
    formatted = affordable_lines(lines)
    parser = _parser()
    blocks: list[Block] = []
    pending: list[Token] = []
    around: list[Token] = []
    cut = 0
    """How many of the elements ``around`` us were opened before the last code block."""

    def flush() -> None:
        if any(token.content or token.type == "hr" for token in pending):
            blocks.append(Prose(parser.renderer.render(pending, parser.options, {}).strip()))
        pending.clear()

    for token in parser.parse("\n".join(lines[:formatted])):
        if len(blocks) >= _MOST_BLOCKS and token.map:
            formatted = token.map[0]
            break
        if token.type in ("fence", "code_block"):
            flush()
            blocks.append(Code(token.content.removesuffix("\n"), "".join(token.info.split()[:1])))
            cut = len(around)
        elif token.nesting < 0:
            around.pop()
            pending += [token] if len(around) >= cut else []
            cut = min(cut, len(around))
        else:
            if token.type == "list_item_open" and cut == len(around):
                cut -= 1
                pending.append(around[-1].copy(attrs={"start": token.info} if token.info else {}))
            pending.append(token)
            around += [token] if token.nesting else []
    flush()
    if rest := "\n".join(lines[formatted:]).strip("\n"):
        blocks.append(Code(rest, ""))
    return blocks


def settled_length(markdown: str) -> int:
    """The length of the start of a growing text that more text can no longer change."""
    lines = markdown.split("\n")
    if len(lines) == 1 or affordable_lines(lines) < len(lines):
        return 0
    starts = [token.map[0] for token in _parser().parse(markdown) if token.level == 0 and token.map]
    if len(starts) < 2:
        return 0
    # Until its line is complete, the last block may yet turn out to belong to the one before.
    start = starts[-1] if starts[-1] < len(lines) - 1 or len(lines[-1]) > 12 else starts[-2]
    return sum(len(line) + 1 for line in lines[:start])
