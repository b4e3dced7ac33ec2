"""Whether a model's sentence may be shown in place of a plain one.

No rule can judge free prose. So a sentence passes only if, with the words that claim nothing set aside, it
names the same moves, pieces, squares and deeds in the same order as a fact, and any owner that it gives a
piece is the one on the board.
"""

import functools
import re
from collections.abc import Sequence

import chess

from mindloft.coach.explaining.pieces import after
from mindloft.coach.explaining.pointing import mentions
from mindloft.coach.explaining.wording import words
from mindloft.coach.reading.messages import MOVE

_TOKEN = re.compile(rf"(?<![\w-]){MOVE}|[^\W_]+(?:['’-][^\W_]+)*|\?")
_OWNED = re.compile(
    r"\b(your opponent['’]s|your|(?:the )?(?:white|black|enemy|opposing|opponent)(?:['’]s)?) "
    r"(?=(?:undefended |passed )?(pawn|knight|bishop|rook|queen|king) on ([a-h][1-8]))",
    re.IGNORECASE,
)


@functools.cache
def _synonyms() -> tuple[re.Pattern[str], dict[str, str]]:
    first = {each: group[0] for group in words().same for each in group}
    return re.compile(
        rf"\b({'|'.join(map(re.escape, sorted(first, key=len, reverse=True)))})\b", re.IGNORECASE
    ), first


def claims(sentence: str, free: frozenset[str]) -> list[str]:
    """Its words that claim anything, in order, each in one spelling."""
    pattern, first = _synonyms()
    tokens = _TOKEN.findall(pattern.sub(lambda match: first[match[0].lower()], sentence.replace("’", "'")))
    spelled = (each.rstrip("+") if re.fullmatch(MOVE, each) else each.lower() for each in tokens)
    return [each for each in spelled if each not in free]


class Checker:
    def __init__(self, board: chess.Board, facts: Sequence[str], *, good: bool | None) -> None:
        """``good`` says whether the move deserves praise or regret; with None, neither."""
        known = words()
        self._board = board
        self._facts = facts
        self._harmless = frozenset(known.harmless.split())
        self._feeling = frozenset({True: known.praise, False: known.regret, None: ""}[good].split())
        told = " ".join(facts)
        self._named = frozenset(
            each
            for pattern, nouns in known.motifs.items()
            if re.search(pattern, told)
            for each in nouns.split()
        )

    def fact_told(self, sentence: str) -> int | None:
        """Which fact the sentence restates, if any."""
        for number, fact in enumerate(self._facts):
            # Praise and regret are for the move explained, which the first fact names.
            free = self._harmless | (self._feeling if number == 0 else frozenset())
            plain = self._without_owners(sentence, fact)
            if (
                plain is not None
                and claims(plain, free) == claims(fact, free)
                and self._marks_hold(sentence, fact)
            ):
                return number
        return None

    def claims_nothing(self, sentence: str, *, feeling: bool) -> bool:
        """As in "Well spotted!", or "Watch for forks like this" where there is one."""
        free = self._harmless | (self._feeling if feeling else frozenset())
        return set(claims(sentence, free)) <= self._named and len(sentence.split()) < 20

    def _without_owners(self, sentence: str, fact: str) -> str | None:
        """None if it says that a piece is one side's, and the board says otherwise."""
        moved = [each for each in mentions(fact, self._board) if each.move][-1:]
        for match in _OWNED.finditer(sentence):
            word, square = match[1].lower(), chess.parse_square(match[3].lower())
            named = re.search("white|black", word)
            colour = named[0] == "white" if named else self._board.turn == (word == "your")
            boards = [each for one in moved if one.move for each in (one.board, after(one.board, one.move))]
            piece = chess.Piece(chess.PIECE_NAMES.index(match[2].lower()), colour)
            standing = {each.piece_at(square) for each in boards or [self._board]}
            if piece not in standing or chess.Piece(piece.piece_type, not colour) in standing:
                return None
        return _OWNED.sub("the ", sentence)

    def _marks_hold(self, sentence: str, fact: str) -> bool:
        """A check may go unmarked, but none may be added."""
        return all(each in fact for each in re.findall(rf"{MOVE}", sentence) if each.endswith("+"))
