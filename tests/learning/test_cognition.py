import chess
import pytest

from mindloft.learning.cognition.cosmic import read_paper
from mindloft.learning.cognition.marking import grade, is_best, mark
from mindloft.learning.cognition.mates import forces_mate, mating_move
from mindloft.learning.cognition.paper import built_in
from mindloft.learning.cognition.questions import Probe, Puzzle
from tests.support.helpers import refusal, run


@pytest.mark.parametrize(
    ("expected", "answer", "captures", "score"),
    [
        ("d1", "The black queen is on d1.", False, 1),
        ("d1", "It is on e2, or perhaps d1.", False, 0),
        ("black 8, white 7", "Black has eight pawns, and White has 7.", False, 1),
        ("black 8, white 7", "Black has 7, and White has 8.", False, 0),
        ("None", "There were no captures.", True, 1),
        ("4", "There were 3 captures.", True, 0.75),
        ("4", "There were 30 captures.", True, 0),
        ("King and Rook", "The rooks and the king.", False, 1),
        ("Nf3+", "White played Nf3 on move 2.", False, 1),
    ],
)
def test_marking(expected, answer, captures, score):
    assert mark(Probe("perception", "?", expected, captures=captures), answer) == score


def puzzle_of(fen, *line):
    board = chess.Board(fen)
    return Puzzle(board.copy(), (len(line) + 1) // 2, tuple(map(board.push_san, line)))


def test_the_rule_grades_explanations_by_playing_them_out():
    puzzle = puzzle_of("r5k1/5ppp/8/8/8/8/4R3/4R1K1 w - - 0 1", "Re8+", "Rxe8", "Rxe8#")
    answers = (
        "It is good.",
        "Re8 forks the queen on d8.",
        "The rook goes to e8.",
        "Re8+ forces mate: Kh8 Rxa8#.",
        "Re8+ forces mate with the rook on e1: 1. Re8+ Rxe8 2. Rxe8#.",
    )
    assert [grade(puzzle, answer) for answer in answers] == [0, 1, 2, 3, 4]


def test_a_best_move_is_the_keys_or_is_proved():
    puzzle = puzzle_of("6k1/5ppp/8/8/8/8/8/RR2K3 w - - 0 1", "Ra8#")
    assert [is_best(puzzle, puzzle.board.parse_san(move)) for move in ("Ra8", "Rb8", "Rb7")] == [
        True,
        True,
        False,
    ]


def test_stalemate_and_a_mate_that_can_be_escaped_prove_nothing():
    board = chess.Board("7k/8/6K1/8/8/8/8/5Q2 w - - 0 1")
    assert not forces_mate(board, board.parse_san("Qf7"), 2)
    assert not forces_mate(board, board.parse_san("Kg5"), 2)
    assert mating_move(board, 1) == board.parse_san("Qf8#")


@pytest.mark.slow
async def test_twenty_questions_on_a_faculty_are_all_different(mind, stockfish):
    paper = await built_in(mind.coach.engine, 20, 0)
    assert len({probe.question for probe in paper.probes}) == 60
    assert len({puzzle.board.fen() for puzzle in paper.puzzles}) == 20


async def test_the_agent_outscores_its_bare_model_and_leaves_no_trace(mind, scripted, stockfish, encoders):
    bare, whole = [await run(mind, "cognition", bare=each, count=3) for each in (True, False)]
    assert set(bare["scores"].values()) == {0}
    assert (whole["scores"]["perception"], whole["scores"]["anticipation"], whole["first_moves"]) == (1, 1, 1)
    assert (whole["reasoning_graded_by"], len(whole["marks"])) == ("a rule", 15)
    assert (
        await mind.chats.all()
        == await mind.long_term.memories.listed()
        == await mind.long_term.documents.all()
        == []
    )

    exams = mind.school.examiner.exams
    exam = (await exams.all())[0]
    for each in exam.marks:
        if each.faculty == "reasoning":
            await exams.grade(exam, each, 5)
    assert ((await exams.all())[0].scores["reasoning"], exam.graded_by) == (1, "a person")


def test_cosmics_files_are_read(shared_data):
    paper = read_paper(shared_data, 0)
    assert (len(paper.puzzles), sum(each.faculty == "perception" for each in paper.probes)) == (40, 68)
    assert [each.expected for each in paper.probes if each.told] == ["15", "575", "19"]


async def test_other_files_are_refused(mind, stockfish, tmp_path):
    assert "none of CoSMIC's files" in await refusal(mind, "cognition", data=str(tmp_path))
    (tmp_path / "memory.csv").write_text("a,b\n1,2\n")
    assert "memory.csv needs the columns" in await refusal(mind, "cognition", data=str(tmp_path))
    (tmp_path / "memory.csv").unlink()
    (tmp_path / "puzzle_data_updated.csv").write_text(
        f"FEN,moves,best_case_updated\n{chess.STARTING_FEN},e4 Ke2,1"
    )
    assert "cannot be played out" in await refusal(mind, "cognition", data=str(tmp_path))
