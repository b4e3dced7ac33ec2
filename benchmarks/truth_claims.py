"""The claims of a chess explanation that can be tried on the board. None of it is the coach's code."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import chess

WORTH = {"pawn": 1, "knight": 3, "bishop": 3, "rook": 5, "queen": 9, "king": 100}
PIECE = "(pawn|knight|bishop|rook|queen|king)"
STANDING = rf"{PIECE} (?:on|at) ([a-h][1-8])"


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


def pawn_files(board: chess.Board, colour: chess.Color) -> list[int]:
    return [pawn % 8 for pawn in board.pieces(chess.PAWN, colour)]


def is_isolated(board: chess.Board, square: chess.Square) -> bool:
    files = pawn_files(board, bool(board.color_at(square)))
    return square % 8 - 1 not in files and square % 8 + 1 not in files


def is_backward(board: chess.Board, square: chess.Square) -> bool:
    colour = bool(board.color_at(square))
    near = [pawn for pawn in board.pieces(chess.PAWN, colour) if abs(pawn % 8 - square % 8) == 1]
    return all((pawn // 8 > square // 8) if colour else (pawn // 8 < square // 8) for pawn in near)


def is_beyond_pawns(board: chess.Board, square: chess.Square, enemy: chess.Color) -> bool:
    """Whether no enemy pawn can come to attack a square by walking, with only the pawns on the board."""
    step = 8 if enemy else -8
    for pawn in board.pieces(chess.PAWN, enemy):
        while 0 <= pawn < 64:
            if chess.BB_PAWN_ATTACKS[enemy][pawn] & chess.BB_SQUARES[square]:
                return False
            pawn += step
            if 0 <= pawn < 64 and board.piece_type_at(pawn) == chess.PAWN:
                break
    return True


def is_trade(scene: Scene, text: str) -> bool:
    even = worth(scene.before, scene.landed) == worth(scene.now, scene.landed) or scene.before.is_en_passant(
        scene.moves[-1]
    )
    return even and any(move.to_square == scene.landed for move in scene.now.generate_legal_captures())


def undermines(scene: Scene, text: str) -> bool:
    held, support = squares_in(text)
    return support in scene.now.attacks(scene.landed) and held in scene.now.attacks(support)


def has_no_cover(board: chess.Board, colour: chess.Color, text: str) -> bool:
    king = board.king(colour) or 0
    files = ["abcdefgh".index(letter) for letter in re.findall(r"\b([a-h])\b", text.partition(" on ")[2])]
    near = [
        pawn % 8
        for pawn in board.pieces(chess.PAWN, colour)
        if 0 < (pawn // 8 - king // 8) * (1 if colour else -1) < 3
    ]
    return all(abs(file - king % 8) < 2 and file not in near for file in files)


OF_A_SIDE: dict[str, Callable[[chess.Board, chess.Color, str], bool]] = {
    r"(?:isolated, )?doubled pawns on the [a-h]-file": lambda b, c, t: (
        pawn_files(b, c).count("abcdefgh".index(t[-6])) > 1
    ),
    r"an isolated pawn on [a-h][1-8]": lambda b, c, t: (
        b.color_at(squares_in(t)[0]) == c and is_isolated(b, squares_in(t)[0])
    ),
    r"a backward pawn on [a-h][1-8]": lambda b, c, t: (
        b.color_at(squares_in(t)[0]) == c and is_backward(b, squares_in(t)[0])
    ),
    r"a (?:protected )?passed pawn on [a-h][1-8]": lambda b, c, t: (
        b.color_at(squares_in(t)[0]) == c and is_passed(b, squares_in(t)[0])
    ),
    r"a weak square on [a-h][1-8]": lambda b, c, t: is_beyond_pawns(b, squares_in(t)[0], c),
    r"the bishop pair": lambda b, c, t: len(b.pieces(chess.BISHOP, c)) > 1,
    r"a king in the centre that can no longer castle": lambda b, c, t: not b.has_castling_rights(c),
    r"a king with no pawn cover on [^.]*": has_no_cover,
}
"""What may follow "White has"."""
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
    r"\btrades |exchanges pawns": is_trade,
    rf"\bundermines the {STANDING} by striking at its support, the {STANDING}": undermines,
    rf"\bis a pawn break against the {STANDING}": lambda s, t: hits(s, t, own=False),
    r"on an outpost": lambda s, t: is_beyond_pawns(s.now, s.landed, s.now.turn),
    r"(?:way to|towards) the outpost on [a-h][1-8]": lambda s, t: is_beyond_pawns(
        s.now, squares_in(t)[0], s.now.turn
    ),
    r"to (?:the|its) seventh rank": lambda s, t: s.landed // 8 == (6 if s.before.turn else 1),
    r"open diagonal from [a-h][1-8] to [a-h][1-8]": lambda s, t: bool(
        chess.ray(*squares_in(t)) & chess.BB_SQUARES[s.landed]
    ),
    r"[a-h][1-8], which is now hit twice": lambda s, t: (
        len(s.now.attackers(s.before.turn, squares_in(t)[0])) == 2
    ),
    r"pressure on the isolated pawn on [a-h][1-8]": lambda s, t: is_isolated(s.now, squares_in(t)[0]),
    r"the (?:distant )?opposition": lambda s, t: (
        chess.square_distance(s.landed, s.now.king(s.now.turn) or 0) % 2 == 0
    ),
}
