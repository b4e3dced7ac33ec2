"""Finding Python, and the checks that it must pass, in a message."""

import ast
import re
import textwrap
import warnings
from contextlib import suppress
from itertools import islice

_FENCED = re.compile(
    r"^ {0,3}```[ \t]*+(?P<language>[\w+#-]*+)[^\n]*\n(?P<code>.*?)(?:^ {0,3}```|\Z)",
    re.MULTILINE | re.DOTALL,
)
_EXAMPLE = re.compile(r"^[ \t]*>>> (?P<call>.+)\n[ \t]*(?P<value>(?!>>>)\S.*)$", re.MULTILINE)
_LONGEST_CHECK = 2000
_MOST_CHECKS = 20
_SCANNED = 50_000


def parsed(source: str) -> ast.Module | None:
    with (
        suppress(SyntaxError, ValueError, RecursionError, MemoryError),
        warnings.catch_warnings(action="ignore"),
    ):
        return ast.parse(source)
    return None


def python_in(text: str) -> str:
    """The fenced blocks that are Python, joined: those that say so, and unnamed ones that parse and do
    something.
    """
    blocks = []
    for match in _FENCED.finditer(text):
        code, language = textwrap.dedent(match["code"]).strip("\n"), match["language"].lower()
        if language in ("python", "py", "python3") or (not language and "(" in code and parsed(code)):
            blocks.append(code)
    return "\n\n".join(blocks)


def program_after_colon(text: str) -> str:
    """As in "Run this: print(2 ** 10)"."""
    code = textwrap.dedent(text.partition(":")[2].strip("\n")).strip().strip("`")
    return code if "(" in code and parsed(code) else ""


def without_code(text: str) -> str:
    """The words around fenced blocks, or before a program that follows a colon."""
    prose = "".join(text.split("```")[::2])
    return f"{prose.partition(':')[0]}:" if program_after_colon(prose[:_SCANNED]) else prose


def checks_in(text: str) -> list[str]:
    """The message's asserts and doctest examples, each made to report the value that it got."""
    asserts = islice(re.finditer(r"(?=\b(assert [^\n`]+))", text[:_SCANNED]), _MOST_CHECKS)
    lines = [found[1].strip(". ") for found in asserts]
    lines += [f"assert ({shown['call']}) == ({shown['value']})" for shown in _EXAMPLE.finditer(text)]
    checks = []
    for line in lines[:_MOST_CHECKS]:
        tree = parsed(line) if len(line) <= _LONGEST_CHECK else None
        if tree and isinstance(check := tree.body[0], ast.Assert) and "(" in line:
            if isinstance(check.test, ast.Compare) and not check.msg:
                line = f"assert {ast.unparse(check.test)}, 'got ' + repr({ast.unparse(check.test.left)})"
            checks.append(line)
    return checks


def with_checks(code: str, checks: list[str]) -> str:
    imports = ["import math"] if any("math." in check for check in checks) else []
    return "\n\n".join(filter(None, [code, "\n".join([*imports, *checks])]))
