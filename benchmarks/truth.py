"""Finds false statements in a chess explanation. It shares no code with the coach, and has its own engine.

A sentence's moves are replayed from the position, or from where the last one left off. Each claim of a kind
that is listed is then tried on the board or by a deeper search. Others, such as "gains space", are not.
"""

import math
import re
from collections.abc import Iterator

import chess
import chess.engine

from benchmarks.truth_claims import OF_A_MOVE, OF_A_SIDE, PIECE, STANDING, WORTH, Scene, threatens_mate, worth

COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7}
SAN = re.compile(
    r"(?<![\w-])(?:[KQRBN][a-h]?[1-8]?x?[a-h][1-8]|(?:[a-h]x)?[a-h][1-8](?:=[QRBN])?|O-O(?:-O)?)[+#]?(?![\w-])"
)
NOT_A_MOVE = re.compile(r"\b(on|at|to|of|off|from|for|squares?|[a-h][1-8],? and|on [a-h1-8, ]*,) $")
_NODES = 1_000_000
_WINNING, _DRAWN, _THREAT = 250, 80, 50
_FOLLOWED_PLIES = 8
_A_THREAT = re.compile(r"\b(?:White|Black) (threatens|was threatening) (?=[a-hKQRBNO])")
_GOODS = rf"((?:(?:\w+ {PIECE}s?|material)(?:, | and | for )?)+)"


def lead(board: chess.Board, colour: chess.Color) -> int:
    return sum(
        worth(board, square) * (1 if board.color_at(square) == colour else -1) for square in chess.SQUARES
    )


def passed(board: chess.Board) -> chess.Board:
    (waiting := board.copy()).push(chess.Move.null())
    waiting.clear_stack()
    return waiting


def moves_in(text: str) -> list[str]:
    return [move[0] for move in SAN.finditer(text) if not NOT_A_MOVE.search(text[: move.start()])]


class Referee:
    def __init__(self, engine: chess.engine.SimpleEngine) -> None:
        self._engine = engine
        self._searches: dict[tuple[str, chess.Move | None], chess.engine.InfoDict] = {}

    def falsehoods(self, board: chess.Board, move: chess.Move, text: str) -> list[str]:
        """``move`` is the one explained, of which a sentence with no move of its own is taken to speak."""
        found, scene = list[str](), self._replay(board, [board.san(move)])
        for sentence in re.split(
            r"(?<=[.!?])\s+|\n+", re.sub(r"\*+|(?<!in )(?<!most )\b\d+\.+ ?(?=[a-hKQRBNO])", "", text)
        ):
            if threat := _A_THREAT.search(sentence):
                found += self._false_threat(board, sentence, threat)
                continue
            said = moves_in(sentence)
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
        for pattern, is_so in OF_A_SIDE.items():
            for match in re.finditer(rf"(White|Black) has ({pattern})", sentence):
                if not is_so(scene.now, match[1] == "White", match[2]):
                    yield f"untrue: {match[0]}"
        deeds = "has won|wins|has gained|comes away with|nets|has picked up|has given up"
        for match in re.finditer(rf"(White|Black) ({deeds}) {_GOODS}", sentence):
            given = match[2] == "has given up"
            colour = (match[1] == "White") != given
            if not self._has_won(scene, colour, match[3]) or not (given or self._keeps(scene, colour)):
                yield f"untrue: {match[0]}"
        if re.search(rf" wins the {STANDING}", sentence) and not self._keeps(scene, scene.before.turn):
            yield f"untrue, since it is lost again: {sentence}"
        yield from self._false_by_engine(sentence, scene)
        yield from self._false_outcome(sentence, scene)

    def _false_threat(self, root: chess.Board, sentence: str, threat: re.Match[str]) -> Iterator[str]:
        """Its moves are made as if the other side had passed, and must gain something that way."""
        before, after = sentence[: threat.start()], sentence[threat.end() :]
        setting = self._replay(root, moves_in(before))
        scene = setting and self._replay(passed(setting.now), moves_in(after))
        if not setting or not scene or not scene.moves:
            yield f"illegal or mismarked: {sentence}"
            return
        as_it_is, carried_out = (
            -self._centipawns(setting.now, None),
            self._centipawns(scene.boards[0], scene.moves[0]),
        )
        if carried_out < min(as_it_is + _THREAT, 1000):
            yield f"no threat ({as_it_is} and {carried_out} centipawns): {sentence}"
        colour = scene.boards[0].turn
        won = re.search(f"winning {_GOODS}", after)
        if won and not (self._has_won(scene, colour, won[1]) and self._keeps(scene, colour)):
            yield f"untrue: {won[0]}"
        if "leading to mate" in after and (self._score(scene.boards[0], scene.moves[0]).mate() or 0) <= 0:
            yield f"untrue: {after}"
        yield from self._false_in(after, scene)

    def _has_won(self, scene: Scene, colour: chess.Color, words: str) -> bool:
        got, _, given = words.partition(" for ")
        claimed = sum(
            sign * COUNTS.get(n, 1) * WORTH[kind]
            for sign, part in ((1, got), (-1, given))
            for n, kind in re.findall(rf"(\w+) {PIECE}", part)
        )
        gained = lead(scene.now, colour) - lead(scene.boards[0], colour)
        return gained > 0 and claimed in (gained, 0)

    def _keeps(self, scene: Scene, colour: chess.Color) -> bool:
        """A gain is false if the deeper search's line hands most of it back, and its score does too."""
        if scene.now.is_game_over():
            return True
        start, board = lead(scene.boards[0], colour), scene.now.copy()
        gained, later = lead(board, colour) - start, []
        for move in self._search(scene.now, None)["pv"][:_FOLLOWED_PLIES]:
            board.push(move)
            later.append(lead(board, colour) - start)
        score = self._centipawns(scene.now, None) * (1 if scene.now.turn == colour else -1)
        return 2 * max(later[-4:]) >= gained or score >= min(100 * start + 50 * gained, _WINNING)

    def _search(self, board: chess.Board, only: chess.Move | None) -> chess.engine.InfoDict:
        """The last whole line, since one that is cut off at the limit is short."""
        if (key := (board.fen(), only)) not in self._searches:
            limit, moves = chess.engine.Limit(nodes=_NODES), [only] if only else None
            with self._engine.analysis(board, limit, root_moves=moves, game=object()) as analysis:
                whole = [
                    info
                    for info in analysis
                    if "score" in info and not {"lowerbound", "upperbound"} & set(info)
                ]
            self._searches[key] = whole[-1]
        return self._searches[key]

    def _score(self, board: chess.Board, only: chess.Move | None) -> chess.engine.Score:
        return self._search(board, only)["score"].relative

    def _centipawns(self, board: chess.Board, only: chess.Move | None) -> int:
        return self._score(board, only).score(mate_score=10_000)

    def _false_outcome(self, sentence: str, scene: Scene) -> Iterator[str]:
        root, first = scene.boards[0], scene.moves[0]
        if match := re.search(r"(forc|allow)\w+ (?:check)?mate in (at most )?(\w+)", sentence):
            claimed, sign = COUNTS.get(match[3]) or int(match[3]), 1 if match[1] == "forc" else -1
            mate = sign * (self._score(root, first).mate() or 0)
            # A search that misses a long mate, or finds a longer one, does not show that there is none.
            if not (sign * self._centipawns(root, first) >= _WINNING if match[2] else mate == claimed):
                yield f"untrue: {match[0]} (the search has {mate})"
        if (
            re.search("and a draw|gives a draw|holds the", sentence)
            and abs(self._centipawns(root, first)) > _DRAWN
        ):
            yield f"no draw: {sentence}"
        if "zugzwang" in sentence:
            slower = self._score(root, first).mate() == 2 and not threatens_mate(scene.now)
            if not slower and self._centipawns(passed(scene.now), None) >= _WINNING:
                yield f"no zugzwang: {sentence}"

    def _false_by_engine(self, sentence: str, scene: Scene) -> Iterator[str]:
        root, first = scene.boards[0], scene.moves[0]
        if match := re.search(r"(White|Black) is (?:now |still )?winning", sentence):
            score = self._centipawns(root, first)
            if score * (1 if (match[1] == "White") == root.turn else -1) < _WINNING:
                yield f"untrue: {match[0]} (the mover has {score} centipawns)"
        if match := re.search(
            r"\b(?:is|was) (?:an? |the )?(blunder|mistake|inaccuracy|best move|good move)|\b(fails)\b",
            sentence,
        ):
            best, own = (self._centipawns(root, only) for only in (None, first))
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
