"""Reckoning, before it is parsed, how much of a Markdown text can be formatted without a stall."""

import re

_MOST_EFFORT = 8000
"""In lines, table cells, links and the like."""
_CHARACTERS_TO_A_LINE = 30
_SIGNS_TO_A_LINE = 2
_TABLE_RULE = re.compile(r"[\s|:>-]+")


def split_lines(markdown: str) -> list[str]:
    return re.split(r"\r\n?|\n", markdown)


def affordable_lines(lines: list[str]) -> int:
    effort = columns = 0
    for number, line in enumerate(lines):
        if not line.strip():
            columns = 0
        elif _TABLE_RULE.fullmatch(line):
            columns = max(columns, line.count("|"))  # Each row is filled out to this many cells.
        signs = sum(line.count(sign) for sign in "*`<&")
        effort += 1 + columns + line.count("[")
        effort += len(line) // _CHARACTERS_TO_A_LINE + signs // _SIGNS_TO_A_LINE
        if effort > _MOST_EFFORT:
            return number
    return len(lines)
