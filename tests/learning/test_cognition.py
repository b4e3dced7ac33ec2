import chess
import pytest

from mindloft.learning.cognition.cosmic import read_paper
from mindloft.learning.cognition.marking import grade, mark
from mindloft.learning.cognition.paper import Probe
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


async def test_the_rule_grades_explanations(mind, stockfish):
    truth = await mind.coach.explain(chess.Board("6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1"))
    answers = ("It is good.", "Ra8 forks the queen on d8.", "The rook goes to a8.", "Ra8 is checkmate.")
    assert [grade(truth, each) for each in answers] == [0, 1, 2, 4]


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
