import time

import chess
import chess.engine
import pytest

from mindloft.coach import lessons, practice
from mindloft.coach.lines import win_chance
from mindloft.coach.puzzles import read_puzzles

NODES = 40_000


def centipawns(engine, board):
    """For the side to move."""
    if board.is_game_over():
        return -1000 if board.is_checkmate() else 0
    found = engine.analyse(chess.Board(board.fen()), chess.engine.Limit(nodes=NODES), game=object())
    return found["score"].relative.score(mate_score=10_000)


@pytest.mark.parametrize("group", lessons.GROUPS)
@pytest.mark.slow
def test_the_engine_agrees_with_every_line_of_every_lesson(stockfish, group):
    with chess.engine.SimpleEngine.popen_uci(str(stockfish)) as engine:
        scores = {}

        def score(board):
            if board.epd() not in scores:
                scores[board.epd()] = centipawns(engine, board)
            return scores[board.epd()]

        for lesson in lessons.group(group):
            for line in lesson.lines:
                board = chess.Board(lesson.fen or chess.STARTING_FEN)
                for written, san in zip(line.moves.split(), line.sans, strict=True):
                    before = win_chance(score(board))
                    board.push_san(san)
                    loss = before - win_chance(-score(board))
                    assert loss > 10 if written.endswith("?") else loss < 10, (lesson.title, written)
                if lesson.result and line is lesson.lines[0]:
                    end = score(board) * (1 if board.turn == (lesson.player == "white") else -1)
                    assert end >= 300 if lesson.result == "win" else abs(end) <= 60, lesson.title


def test_a_lesson_is_found_by_its_name_and_a_short_one_only_in_talk_of_chess():
    assert len(lessons.group("openings")) == 20
    assert "King's Indian" in lessons.named_in("teach me the KINGS-indian defense", of_chess=False).title
    assert lessons.named_in("translate this into french", of_chess=False) is None
    assert "French" in lessons.named_in("how do i play the french", of_chess=True).title


def test_every_puzzle_that_comes_with_the_coach_can_be_played():
    puzzles = read_puzzles(practice.OWN_PUZZLES)
    assert len(puzzles) >= 50
    assert all(len(puzzle.set_up()[1]) % 2 for puzzle in puzzles)


async def test_a_missed_puzzle_costs_rating_once_and_comes_back_when_it_is_due(mind, monkeypatch):
    coach, start = mind.coach, time.time()
    missed = await coach.next_puzzle(lambda _: True)
    assert abs(missed.rating - 1000) <= 200
    await coach.note_puzzle(missed, solved=False)
    lowered = coach.preferences.puzzle_rating
    assert lowered < 1000
    assert await coach.next_puzzle(lambda _: True) != missed
    monkeypatch.setattr(time, "time", lambda: start + 3600)
    assert await coach.next_puzzle(lambda _: True) == missed
    await coach.note_puzzle(missed, solved=True)
    (card,) = await coach.cards.all()
    assert (card.due, coach.preferences.puzzle_rating) == (start + 3600 + 86_400, lowered)
