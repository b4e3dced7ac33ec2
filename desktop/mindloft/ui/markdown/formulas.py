"""Finding LaTeX in Markdown: rules for the parser, which leave prices alone."""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock
    from markdown_it.rules_inline import StateInline

INLINE, BLOCK = "formula", "formula_block"
_MOST_LINES = 60
_CLOSING = {"$$": "$$", "\\[": "\\]"}
_FORMULA = re.compile(
    r"\\\((?P<round>(?:[^\\]|\\[^()]){1,2000})\\\)"
    r"|\\\[(?P<square>(?:[^\\]|\\[^\[\]]){1,2000})\\\]"
    r"|\$\$(?P<double>(?:[^\\$]|\\.){1,2000})\$\$"
    r"|(?<![^\W_])\$(?P<single>(?:[^\\$\n]|\\.){1,2000})\$(?![0-9A-Za-z$])",
    re.DOTALL | re.ASCII,
)
_LATEX_SIGN = re.compile(r"[\\^_=]")
_LONE_WORD = re.compile(r"(?<!\S)[^\W\d_]{2,}(?!\S)")
_ENDS_IN_OPERATOR = re.compile(r"(?<![\^\\])[-–+*/=×(,~]$")


def add_formulas(parser: "MarkdownIt") -> None:
    parser.inline.ruler.before("escape", INLINE, _inline)
    parser.block.ruler.before("fence", BLOCK, _block, {"alt": ["paragraph", "blockquote", "list"]})


def _is_formula(delimiter: str, inside: str) -> bool:
    """What lies between two prices has dollar signs around it too, and ``\\[1\\]`` is a footnote."""
    tex = inside.strip()
    if delimiter == "round" or not tex:
        return bool(tex)
    spaced_before, spaced_after = inside[0].isspace(), inside[-1].isspace()
    if delimiter == "square":
        return spaced_before or bool(_LATEX_SIGN.search(tex))
    if spaced_before != spaced_after or _ENDS_IN_OPERATOR.search(tex):
        return False
    if tex[0].isdigit() and not _LATEX_SIGN.search(tex):  # "$5 or 6$", or "($5), 6$"
        return not (spaced_before or _LONE_WORD.search(tex) or tex.count(")") > tex.count("("))
    return not spaced_before or bool(_LATEX_SIGN.search(tex)) or not _LONE_WORD.search(tex)


def _inline(state: "StateInline", silent: bool) -> bool:
    found = _FORMULA.match(state.src, state.pos, state.posMax) if state.src[state.pos] in "$\\" else None
    if not found or not (delimiter := found.lastgroup) or not _is_formula(delimiter, found[delimiter]):
        return False
    if not silent:
        token = state.push(INLINE, "", 0)
        token.content, token.meta = found[delimiter].strip(), {"display": delimiter in ("square", "double")}
    state.pos = found.end()
    return True


def _block(state: "StateBlock", first: int, end: int, silent: bool) -> bool:
    """A formula on lines of its own, which may begin as list items and headings do."""

    def line(number: int) -> str:
        return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]].strip()

    if not (closing := _CLOSING.get(line(first)[:2])):
        return False
    lines = []
    for number in range(first, min(end, first + _MOST_LINES)):
        lines.append(line(number)[2:] if number == first else line(number))
        if closing in lines[-1] or not line(number):
            break
    tex, closed, after = "\n".join(lines).partition(closing)
    is_footnote = len(lines) == 1 and closing == "\\]" and not _is_formula("square", tex)
    if not closed or after or not tex.strip() or is_footnote:
        return False
    if not silent:
        state.line = first + len(lines)
        token = state.push(BLOCK, "", 0)
        token.content, token.map, token.meta = tex.strip(), [first, state.line], {"display": True}
    return True
