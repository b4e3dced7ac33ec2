"""Reading PGN. python-chess's own reader drops what it does not understand, so this one builds its trees
for it.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import chess
import chess.pgn
import chess.variant

from mindloft.coach.reading.moves import language_of, numbered, parse_move
from mindloft.coach.reading.positions import parse_fen
from mindloft.core.encodings import decode
from mindloft.core.errors import InputError
from mindloft.core.text import clean, format_size, shorten

MOST_BYTES = 100_000_000
MOST_PLIES = 5000
_DEEPEST = 100

_UNCLOSED = "\0"
"""Stands for a brace that nothing closes, so that each is not followed to the end of the text."""
_TAG = r"[A-Za-z][\w+#=:-]*"
_HEADER = (
    rf'\[[ \t]*(?P<tag>{_TAG})[ \t]+"(?P<value>(?:(?!\[[ \t]*{_TAG}[ \t]+")[^\n])*?)"[ \t]*\]'
    rf"(?=[ \t]*(?:$|[\[\d{{*{_UNCLOSED}]))"
)
_NEXT_GAME = '\n[Event "'
_COMMENT = r'\{(?P<comment>(?:[^}\n]|\n(?!\[Event "))*+)\}|;(?P<remark>[^\n]*)|^%[^\n]*'
_RESULT = r"(?<![\w/-])(?P<result>1[-–]0|0[-–]1|1/2[-–]1/2|½[-–]½|\*)(?![\w/-])"
_OUTLINE = re.compile(f"{_HEADER}|{_COMMENT}|{_RESULT}|(?P<bracket>[()])", re.MULTILINE)
_TOKEN = re.compile(
    rf"{_COMMENT}|{_RESULT}|(?P<bracket>[()])|\$(?P<nag>\d{{1,3}})|\d{{1,4}} ?[.…]+|\d{{1,4}}(?=\s)"
    r"|[.…,]+|e\.p\.?"
    r"|(?P<mark>[!?]{1,2})|(?:\+-|-\+|\+/[-=]|[-=]/\+|\+=|=\+|[=±∓⩲⩱∞+#N□])(?=[\s)]|$)"
    r"|(?P<move>[^\s(){};$!?,]+(?:\([QRBN]\))?)|(?P<stray>\S)",
    re.MULTILINE,
)
_MARKS = {"!": 1, "?": 2, "!!": 3, "??": 4, "!?": 5, "?!": 6}
_NINE_SIXTY = re.compile(r"960|fischer|wild/fr|freestyle", re.IGNORECASE)


@dataclass
class Entry:
    """One game, with its moves still as text, so that a large file can be listed without playing them."""

    headers: dict[str, str] = field(default_factory=dict)
    movetext: str = ""


@dataclass(frozen=True)
class Parsed:
    game: chess.pgn.Game
    """As far as it could be read."""
    error: str = ""


def read_file(path: Path) -> list[Entry]:
    if not path.is_file():
        raise InputError(f"There is no file at {path}.")
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"{path.name} is larger than the limit of {format_size(MOST_BYTES)}.")
    text = decode(path.read_bytes())
    entries = [] if "\0" in text else list(split_games(text))
    if not any(each.headers or re.search(r"[a-h][1-8]", each.movetext) for each in entries):
        raise InputError(f"{path.name} holds no chess game.")
    return entries


def split_games(text: str) -> Iterator[Entry]:
    """A game ends at its result, or where headers follow moves. A blank line ends nothing."""
    text = clean(re.sub("\r\n?", "\n", text)).replace("\ufeff", "").replace("\x1a", "").replace("\xa0", " ")
    masked = _NEXT_GAME.join(map(_mask_unclosed, text.split(_NEXT_GAME)))
    entry, start, depth = Entry(), 0, 0
    for match in _OUTLINE.finditer(masked):
        if tag := match["tag"]:
            between = text[start : match.start()]
            played = re.search(r"[a-h][1-8]", _without_comments(masked[start : match.start()]))
            if (played and (entry.headers or re.match(r"\s*1 ?\.", between))) or tag in entry.headers:
                yield Entry(entry.headers, between)
                entry = Entry()
            entry.headers[tag] = re.sub(r'\\(["\\])', r"\1", match["value"].replace(_UNCLOSED, "{"))
            start, depth = match.end(), 0
        elif match["bracket"]:
            depth += 1 if match["bracket"] == "(" else -1
        elif match["result"] and depth <= 0:
            yield Entry(entry.headers, text[start : match.end()])
            entry, start, depth = Entry(), match.end(), 0
    if entry.headers or _without_comments(masked[start:]).strip():
        yield Entry(entry.headers, text[start:])


def _mask_unclosed(text: str) -> str:
    closed, brace, rest = text.rpartition("}")
    return closed + brace + rest.replace("{", _UNCLOSED)


def _without_comments(text: str) -> str:
    return re.sub(_COMMENT, "", text, flags=re.MULTILINE)


def _tokens(movetext: str) -> Iterator[re.Match[str]]:
    """Up to the first that has no place in a game."""
    for token in _TOKEN.finditer(movetext):
        yield token
        if token["stray"]:
            return


def parse_game(entry: Entry) -> Parsed:
    game = chess.pgn.Game(entry.headers or None)
    try:
        board = _starting_board(entry.headers)
        game.setup(board)
        game.headers.update({k: v for k, v in entry.headers.items() if k not in ("FEN", "Variant", "SetUp")})
        _Builder(game, board).read(entry.movetext)
    except (InputError, ValueError) as error:
        return Parsed(game, str(error).rstrip(".") + ".")
    return Parsed(game)


def require_game(entry: Entry) -> chess.pgn.Game:
    if (parsed := parse_game(entry)).error:
        raise InputError(parsed.error)
    return parsed.game


def title_of(headers: dict[str, str]) -> str:
    return f"{shorten(headers.get('White') or '?', 40)} – {shorten(headers.get('Black') or '?', 40)}"


def _starting_board(headers: dict[str, str]) -> chess.Board:
    name, fen = headers.get("Variant", "").strip(), headers.get("FEN", "").strip()
    if name.lower() in ("", "standard", "chess", "normal", "from position") or _NINE_SIXTY.search(name):
        return parse_fen(fen or chess.STARTING_FEN, chess960=bool(_NINE_SIXTY.search(name)))
    try:
        kind = chess.variant.find_variant(name)
    except ValueError:
        raise InputError(f"Its variant, “{shorten(name, 40)}”, is not known") from None
    return kind(fen or kind.starting_fen)


class _Builder:
    def __init__(self, game: chess.pgn.Game, board: chess.Board) -> None:
        self._game = game
        self._node: chess.pgn.GameNode = game
        self._board = board
        self._open: list[tuple[chess.pgn.GameNode, chess.Board]] = []
        self._opening: list[str] | None = None
        """The comments with which a variation starts, until its first move."""

    def read(self, movetext: str) -> None:
        tokens = list(islice(_tokens(movetext), MOST_PLIES * 10))
        moves = [re.sub(r"^\d+\.+", "", each["move"]) for each in tokens if each["move"]]
        if len(moves) > MOST_PLIES or len(tokens) == MOST_PLIES * 10:
            raise InputError(f"It is longer than the limit of {MOST_PLIES:,} half-moves")
        language = language_of(moves)
        for token in tokens:
            if token["move"]:
                self._move(token["move"], language)
            elif token["bracket"]:
                self._bracket(token["bracket"])
            elif token["nag"] or token["mark"]:
                self._node.nags.add(int(token["nag"] or _MARKS[token["mark"]]))
            elif comment := " ".join((token["comment"] or token["remark"] or "").split()):
                (self._node.comments if self._opening is None else self._opening).append(comment)
            elif token["result"] and not self._open and self._game.headers.get("Result", "*") == "*":
                self._game.headers["Result"] = token["result"].replace("–", "-").replace("½", "1/2")
            elif token["stray"]:
                raise self._refusal(
                    "a comment is never closed" if token[0] == "{" else f"“{token[0]}” has no place"
                )
        if self._open:
            raise self._refusal("a variation is never closed")

    def _move(self, written: str, language: str) -> None:
        try:
            move = parse_move(self._board, written, language)
        except InputError as error:
            raise InputError(f"Move {numbered(self._board, str(error))}") from None
        self._node = node = self._node.add_variation(move)
        node.starting_comments, self._opening = self._opening or [], None
        self._board.push(move)

    def _bracket(self, bracket: str) -> None:
        if bracket == ")" and self._open:
            (self._node, self._board), self._opening = self._open.pop(), None
        elif (
            bracket == ")" or not self._node.parent or len(self._open) > _DEEPEST or self._opening is not None
        ):
            raise self._refusal(f"“{bracket}” has no place")
        else:
            self._open.append((self._node, self._board))
            self._node, self._board, self._opening = self._node.parent, self._board.copy(stack=1), []
            self._board.pop()

    def _refusal(self, problem: str) -> InputError:
        return InputError(f"At move {self._board.fullmove_number}, {problem}")
