"""A reply as it should sound: with no code or markup, and with chess moves as words."""

import re
from collections.abc import Iterator

from mindloft.memory.words import sentence_spans

_PIECES = {"K": "king", "Q": "queen", "R": "rook", "B": "bishop", "N": "knight"}
_MOVE = re.compile(
    r"(?<![\w/-])(?:\d{1,3}\.{1,3} ?)?(?:(?P<castles>[O0]-[O0](?:-[O0])?)"
    r"|(?P<piece>[KQRBN])?(?P<origin>[a-h]?[1-8]?)(?P<takes>x)?"
    r"(?P<square>[a-h][1-8])(?:=(?P<made>[QRBN]))?)(?P<mark>[+#])?(?![\w/-])"
)
_POSITION = re.compile(r"(?:[pnbrqkPNBRQK1-8]{1,8}/){7}[pnbrqkPNBRQK1-8]{1,8}(?: [wb] \S+ \S+(?: \d+ \d+)?)?")
_FENCED = re.compile(r"^[ \t]*(`{3,}|~{3,}).*?(?:^[ \t]*\1[`~]*[ \t]*$|\Z)", re.MULTILINE | re.DOTALL)
_LINK = re.compile(r"\b(?:https?://|www\.)\S*[\w/]")
_MONEY = re.compile(r"([$£€])(\d+(?:,\d{3})*)(?:\.(\d\d))?(?![.,]?\d| ?(?:[mb]illion|[kmb]\b))")
_CURRENCIES = {"$": "dollar", "£": "pound", "€": "euro"}
_ENDS = (".", "!", "?", ":", ";", ",", "”", '"')


def _square(text: str) -> str:
    """A lone "a" would be read as the article."""
    return " ".join("ay" if each == "a" else each.upper() for each in text)


def _move(match: re.Match[str]) -> str:
    if match["castles"] and match["castles"][0] == "0" and len(match["castles"]) == 3 and not match["mark"]:
        return match[0]  # More often a score.
    if match["castles"]:
        words = ["castles", "queenside" if len(match["castles"]) > 3 else "kingside"]
    else:
        words = [
            _PIECES.get(match["piece"], ""),
            _square(match["origin"]),
            "takes" * bool(match["takes"]),
            _square(match["square"]),
        ]
        words.append(f"promoting to a {_PIECES[match['made']]}" if match["made"] else "")
    return " ".join(filter(None, words)) + {"+": " check", "#": " checkmate"}.get(match["mark"], "")


def _money(match: re.Match[str]) -> str:
    return f"{match[2]} {_CURRENCIES[match[1]]}{'s' * (match[2] != '1')} {int(match[3] or 0) or ''}".strip()


def _lines(markdown: str) -> Iterator[str]:
    from markdown_it import MarkdownIt

    for token in MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown):
        parts = token.children or ()
        words = (
            " " if each.type.endswith("break") else each.content
            for each in parts
            if each.type in ("text", "softbreak", "hardbreak")
            or (each.type == "code_inline" and re.fullmatch(r"[\w .+#=-]{1,30}", each.content))
        )
        if line := "".join(words).strip():
            yield line


def speakable(markdown: str) -> str:
    """Each heading, item and cell ends as a sentence does."""
    said = []
    for line in _lines(markdown):
        line = _MOVE.sub(_move, _POSITION.sub("this position", _LINK.sub("a link", line)))
        line = _MONEY.sub(_money, line)
        line = " ".join(re.sub(r"[*_`#|<>~\\]|[^\w\s!-~‘’“”£€°%–—…]", " ", line).split())
        if any(map(str.isalnum, line)):
            said.append(line if line.endswith(_ENDS) else f"{line}.")
    return " ".join(said)


class Narration:
    """Gives each sentence of a growing reply once, as soon as it is finished."""

    def __init__(self) -> None:
        self._taken = ""

    def take(self, markdown: str, *, whole: bool) -> list[str]:
        prose = _FENCED.sub("", markdown)
        if not prose.startswith(self._taken):  # It has been reworded, and was said already.
            return []
        rest = prose[len(self._taken) :]
        spans = [
            (start, end)
            for start, end in sentence_spans(rest)
            if not re.fullmatch(r"\d+\.+", rest[start:end])
        ]
        spans = spans if whole else spans[:-1]
        self._taken += rest[: spans[-1][1]] if spans else ""
        return [said for start, end in spans if (said := speakable(rest[start:end]))]
