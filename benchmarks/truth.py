"""Finds false statements in a chess explanation. It shares no code with the coach, and has its own engine.

A sentence's moves are replayed from the position, or from where the last one left off. Each claim of a kind
listed here is then tried on the board. Others, such as "shelters the king", are not judged.
"""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import chess
import chess.engine

WORTH = {"pawn": 1, "knight": 3, "bishop": 3, "rook": 5, "queen": 9, "king": 100}
COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7}
PIECE = "(pawn|knight|bishop|rook|queen|king)"
STANDING = rf"{PIECE} (?:on|at) ([a-h][1-8])"
SAN = re.compile(
    r"(?<![\w-])(?:[KQRBN][a-h]?[1-8]?x?[a-h][1-8]|(?:[a-h]x)?[a-h][1-8](?:=[QRBN])?|O-O(?:-O)?)[+#]?(?![\w-])"
)
NOT_A_MOVE = re.compile(r"\b(on|at|to|of|off|from|squares?|[a-h][1-8],? and|squares [a-h1-8, ]*,) $")
_NODES = 1_000_000
_WINNING = 250


@dataclass
class Scene:
    """The boards of one sentence: before its first move, and after each."""

    boards: list[chess.Board]
    moves: list[chess.Move]

    @property
    def now(self) -> chess.Board:
        return self.boards[-1]

    @property
    def before(self) -> chess.Board:
        return self.boards[-2]

    @property
    def landed(self) -> chess.Square:
        return self.moves[-1].to_square


def worth(board: chess.Board, square: chess.Square) -> int:
    return WORTH[chess.piece_name(kind)] if (kind := board.piece_type_at(square)) else 0


def squares_in(text: str) -> list[chess.Square]:
    return [chess.parse_square(each) for each in re.findall(r"\b[a-h][1-8]\b", text)]


def lined_up(board: chess.Board, front: chess.Square, rear: chess.Square) -> bool:
    """Whether taking ``front`` off the board would show ``rear`` to a new attacker."""
    enemy, lifted = not board.color_at(rear), board.copy()
    lifted.remove_piece_at(front)
    return board.color_at(front) == board.color_at(rear) and bool(
        lifted.attackers(enemy, rear) - board.attackers(enemy, rear)
    )


def any_line_up(board: chess.Board, text: str) -> bool:
    named = squares_in(text)
    if len(named) > 1:
        return any(lined_up(board, a, b) for a in named for b in named if a != b)
    own = chess.SquareSet(board.occupied_co[board.turn])
    return any(
        lined_up(board, a, b) and worth(board, a) != worth(board, b) for a in own for b in own if a != b
    )


def hits(scene: Scene, text: str, *, own: bool) -> bool:
    board, named = scene.now, squares_in(text)
    return all(
        each in board.attacks(scene.landed) and (board.color_at(each) != board.turn) == own for each in named
    )


def forks(scene: Scene, text: str) -> bool:
    targets = scene.now.attacks(scene.landed) & scene.now.occupied_co[scene.now.turn]
    return len(targets) > 1 and hits(scene, text, own=False)


def threatens_mate(board: chess.Board) -> bool:
    again = board.copy()
    again.push(chess.Move.null())
    return any(map(again.gives_checkmate, again.legal_moves))


def uncovers(scene: Scene, text: str) -> bool:
    now, mover = scene.now, scene.before.turn
    others = (each for each in chess.SquareSet(now.occupied_co[mover]) if each != scene.landed)
    return any(
        (now.attacks(each) - scene.before.attacks(each)) & now.occupied_co[not mover] for each in others
    )


def on_file(scene: Scene, text: str) -> bool:
    pawns = [
        scene.now.color_at(each)
        for each in chess.SquareSet(scene.now.pawns)
        if chess.square_name(each)[0] == text[-6]
    ]
    return (
        chess.square_name(scene.landed)[0] == text[-6]
        and scene.before.turn not in pawns
        and bool(pawns) == ("half" in text)
    )


def is_passed(board: chess.Board, square: chess.Square) -> bool:
    step = 8 if board.color_at(square) else -8
    ahead = range(square + step, 64 if step > 0 else -1, step)
    rivals = board.pieces(chess.PAWN, not board.color_at(square))
    return board.piece_type_at(square) == chess.PAWN and not any(
        a // 8 == b // 8 and abs(a - b) < 2 for a in ahead for b in rivals
    )


def no_safe_square(scene: Scene, text: str) -> bool:
    for move in (
        scene.now.generate_legal_moves(chess.BB_SQUARES[squares_in(text)[0]]) if squares_in(text) else ()
    ):
        (later := scene.now.copy()).push(move)
        if not later.is_attacked_by(later.turn, move.to_square):
            return False
    return True


NOUNS = (
    rf"((?:(?:the|your|[A-Z]\w+'s|\w+) )*?{STANDING}(?:(?:,| and|, and| to| against) (?:\S+ "
    rf"){{1,3}}?{STANDING})*)"
)
OF_A_MOVE: dict[str, Callable[[Scene, str], bool]] = {
    rf"\bfork(?:s|ing) (?:{NOUNS})?": forks,
    (
        rf"\b(?:pin(?:s|ning)|skewer(?:s|ing)?) (?:{NOUNS})?|{STANDING} is pinned to \S+ "
        rf"{STANDING}"
    ): lambda s, t: any_line_up(s.now, t),
    (
        r"(?<!now )\b(?:attack(?:s|ing)|hit(?:s|ting)|target(?:s|ing)|challeng\w+|pressure on) (?:\S+ "
        rf"){{1,2}}{STANDING}"
    ): lambda s, t: hits(s, t, own=False),
    rf"\b(?:defend|protect|support|guard)(?:s|ing) (?:\S+ ){{1,2}}{STANDING}": lambda s, t: hits(
        s, t, own=True
    ),
    r"central squares? [a-h1-8, nd]+": lambda s, t: all(
        each in s.now.attacks(s.landed) and each in (27, 28, 35, 36) for each in squares_in(t)
    ),
    (
        r"(?<!cannot )(?<!can't )\b(?:tak|captur|grabb?)(?:e?s|ing) (?:back on [a-h][1-8]|(?:\S+ "
        rf"){{1,2}}{STANDING})"
    ): lambda s, t: (
        s.before.is_capture(s.moves[-1])
        and (s.before.is_en_passant(s.moves[-1]) or squares_in(t) == [s.landed])
    ),
    rf"\b(?:undefended|unprotected|hanging|loose) {STANDING}": lambda s, t: (
        not s.before.is_attacked_by(s.now.turn, squares_in(t)[0])
    ),
    r"\bis (?:check)?mate\b|(?:delivers|gives) (?:check)?mate": lambda s, t: s.now.is_checkmate(),
    r"back-rank mate": lambda s, t: (
        s.now.is_checkmate() and (s.now.king(s.now.turn) or 0) // 8 == (0 if s.now.turn else 7)
    ),
    r"smothered mate": lambda s, t: s.now.is_checkmate() and bool(s.now.checkers() & s.now.knights),
    r"\b(?:giv|deliver)\w+ (?:a )?check\b|checks the king|in check\b": lambda s, t: s.now.is_check(),
    r"double check": lambda s, t: len(s.now.checkers()) == 2,
    r"discovered (?:check|attack)": uncovers,
    rf"\bshields \S+ {STANDING} from \S+ {STANDING}": lambda s, t: (
        squares_in(t)[0] in s.before.attacks(squares_in(t)[1]) - s.now.attacks(squares_in(t)[1])
    ),
    rf"\blets \S+ {STANDING} defend \S+ {STANDING}": lambda s, t: (
        squares_in(t)[1] in s.now.attacks(squares_in(t)[0]) - s.before.attacks(squares_in(t)[0])
    ),
    rf"\bignores the attack on \S+ {STANDING}": lambda s, t: all(
        each.is_attacked_by(s.now.turn, squares_in(t)[0]) for each in (s.before, s.now)
    ),
    rf"\bunpins \S+ {STANDING}": lambda s, t: (
        s.before.is_pinned(s.before.turn, squares_in(t)[0]) > s.now.is_pinned(s.before.turn, squares_in(t)[0])
    ),
    r"\bblocks the (?:passed )?pawn on [a-h][1-8]": lambda s, t: (
        squares_in(t)[0] + (8 if s.now.turn else -8) == s.landed
        and ("passed" not in t or is_passed(s.now, squares_in(t)[0]))
    ),
    r"\bking closer to the (?:passed )?pawn on [a-h][1-8]": lambda s, t: (
        chess.square_distance(s.landed, squares_in(t)[0])
        < chess.square_distance(s.moves[-1].from_square, squares_in(t)[0])
        and ("passed" not in t or is_passed(s.now, squares_in(t)[0]))
    ),
    r"[a-h][1-8], which no pawn guards": lambda s, t: (
        not s.now.attackers(s.now.turn, squares_in(t)[0]) & s.now.pawns
    ),
    r"out of check|blocks the check": lambda s, t: s.before.is_check(),
    r"only legal move": lambda s, t: s.before.legal_moves.count() == 1,
    r"threaten\w+ (?:check)?mate": lambda s, t: threatens_mate(s.now),
    r"threat of (?:check)?mate": lambda s, t: threatens_mate(s.before),
    r"stalemate": lambda s, t: s.now.is_stalemate(),
    r"\bcastles\b": lambda s, t: s.before.is_castling(s.moves[-1]),
    r"\bpromot\w+": lambda s, t: bool(s.moves[-1].promotion),
    rf"\b(?:develop\w*|bring\w* out|rescu\w+|aim\w*) (?:the|your) {PIECE}": lambda s, t: (
        worth(s.before, s.moves[-1].from_square) == WORTH[t.split()[-1]]
    ),
    r"(?:half-)?open [a-h]-file": on_file,
    r"(?:advanc|mak|creat)\w+ a passed pawn": lambda s, t: is_passed(s.now, s.landed),
    rf"\btraps (?:{NOUNS})?": no_safe_square,
    rf"\bsacrific(?:es|ing) (?:the|your) {PIECE}": lambda s, t: (
        s.now.is_attacked_by(s.now.turn, s.landed) and worth(s.now, s.landed) == WORTH[t.split()[-1]]
    ),
    r"covers \d+ squares": lambda s, t: (
        len(s.now.attacks(s.landed) - s.now.occupied_co[s.before.turn]) == int(t.split()[1])
    ),
}


class Referee:
    def __init__(self, engine: chess.engine.SimpleEngine) -> None:
        self._engine = engine

    def falsehoods(self, board: chess.Board, move: chess.Move, text: str) -> list[str]:
        """``move`` is the one explained, of which a sentence with no move of its own is taken to speak."""
        found, scene = [], self._replay(board, [board.san(move)])
        for sentence in re.split(
            r"(?<=[.!?])\s+|\n+", re.sub(r"\*+|(?<!in )\b\d+\.+ ?(?=[a-hKQRBNO])", "", text)
        ):
            said = [
                each[0] for each in SAN.finditer(sentence) if not NOT_A_MOVE.search(sentence[: each.start()])
            ]
            if (
                said[1:]
                and said[0] == said[1]
                and not sentence.partition(said[0])[2].startswith(f" {said[1]}")
            ):
                said = said[1:]  # Named, and then given again with its line.
            own = (self._replay(board, said) or (scene and self._replay(scene.now, said))) if said else scene
            if not own:
                found.append(f"illegal or mismarked: {' '.join(said)}")
                continue
            scene = own
            found += self._false_in(sentence, scene)
        return found

    def _replay(self, board: chess.Board, said: list[str]) -> Scene | None:
        scene = Scene([board], [])
        for each in said:
            try:
                move = scene.now.parse_san(each)
            except ValueError:
                return None
            (later := scene.now.copy()).push(move)
            if (
                ("x" in each and not scene.now.is_capture(move))
                or (each[-1] == "+" and not later.is_check())
                or (each[-1] == "#" and not later.is_checkmate())
            ):
                return None
            scene = Scene([*scene.boards, later], [*scene.moves, move])
        return scene

    def _false_in(self, sentence: str, scene: Scene) -> Iterator[str]:
        for match in re.finditer(rf"(?:(white|black|your)(?:'s)? )?{STANDING}", sentence.lower()):
            colours = {"white": [True], "black": [False], "your": [scene.boards[0].turn]}.get(
                match[1], [True, False]
            )
            wanted = [chess.Piece(chess.PIECE_NAMES.index(match[2]), each) for each in colours]
            if not any(each.piece_at(chess.parse_square(match[3])) in wanted for each in scene.boards[-2:]):
                yield f"no such piece: {match[0]}"
        for pattern, holds in OF_A_MOVE.items():
            yield from (
                f"untrue: {each[0]}" for each in re.finditer(pattern, sentence) if not holds(scene, each[0])
            )
        won = (
            r"(White|Black) (?:has won|wins|has gained|comes away with|nets|has picked up) ((?:(?:\w+ "
            rf"{PIECE}s?|material)(?:, | and | for )?)+)"
        )
        for match in re.finditer(won, sentence):
            if not self._has_won(scene, match[1] == "White", match[2]):
                yield f"untrue: {match[0]}"
        yield from self._false_by_engine(sentence, scene)

    def _has_won(self, scene: Scene, colour: chess.Color, words: str) -> bool:
        def lead(board: chess.Board) -> int:
            return sum(
                worth(board, each) * (1 if board.color_at(each) == colour else -1) for each in chess.SQUARES
            )

        got, _, given = words.partition(" for ")
        claimed = sum(
            sign * COUNTS.get(n, 1) * WORTH[kind]
            for sign, part in ((1, got), (-1, given))
            for n, kind in re.findall(rf"(\w+) {PIECE}", part)
        )
        gained = lead(scene.now) - lead(scene.boards[0])
        return gained > 0 and claimed in (gained, 0)

    def _score(self, board: chess.Board, only: chess.Move | None) -> chess.engine.Score:
        info = self._engine.analyse(
            board, chess.engine.Limit(nodes=_NODES), root_moves=[only] if only else None, game=object()
        )
        return info["score"].relative

    def _false_by_engine(self, sentence: str, scene: Scene) -> Iterator[str]:
        root, first = scene.boards[0], scene.moves[0]
        if match := re.search(r"(forc|allow)\w+ (?:check)?mate in (\w+)", sentence):
            claimed, mate = (
                COUNTS.get(match[2]) or int(match[2] * match[2].isdigit() or 0),
                self._score(root, first).mate() or 0,
            )
            if not 0 < mate * (1 if match[1] == "forc" else -1) <= claimed:
                yield f"untrue: {match[0]}"
        if match := re.search(r"(White|Black) is (?:now |still )?winning", sentence):
            lead = self._score(root, first).score(mate_score=10_000)
            if lead * (1 if (match[1] == "White") == root.turn else -1) < _WINNING:
                yield f"untrue: {match[0]} (the mover has {lead} centipawns)"
        if match := re.search(
            r"\b(?:is|was) (?:an? |the )?(blunder|mistake|inaccuracy|best move|good move)|\b(fails)\b",
            sentence,
        ):
            best, own = (self._score(root, each).score(mate_score=10_000) for each in (None, first))
            drop = 100 / (1 + math.exp(-0.00368208 * best)) - 100 / (1 + math.exp(-0.00368208 * own))
            # Two searches never agree exactly, so a grade is false only if it is a whole step out.
            low, high = {
                "blunder": (10, 100),
                "mistake": (5, 100),
                "inaccuracy": (0, 100),
                "fails": (5, 100),
            }.get(match[1] or match[2], (-100, 10))
            if not low <= drop <= high:
                yield f"untrue: {match[0]} (it drops {drop:.0f} points)"
