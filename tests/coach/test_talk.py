import random
import re

import chess
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindloft.coach import analysis
from mindloft.coach.talk import described
from mindloft.coach.talk.conversation import TOOLS, Conversation
from mindloft.coach.talk.described import Described
from mindloft.coach.talk.discussion import Discussion, plain
from mindloft.coach.talk.questions import SIDES, Question, classify
from mindloft.core.events import ignore
from mindloft.core.widgets import BoardWidget
from mindloft.foundation.options import ReplyOptions
from mindloft.foundation.scheduler import Caller
from mindloft.learning.positions import random_game
from mindloft.workspace.verify.claims import NOT_ON_THE_BOARD
from tests.support.helpers import ask

pytestmark = pytest.mark.usefixtures("stockfish", "encoders")

ITALIAN = "1. e4 e5 2. Nf3 Nc6 3. Bc4 Bc5 4. c3 Nf6"
ISOLANI = "r1bq1rk1/pp2bppp/2n1pn2/8/3P4/2NB1N2/PP3PPP/R1BQR1K1 w - - 0 11"
SCHOLAR = "1. e4 e5 2. Bc4 Nc6 3. Qh5"


async def said(mind, message):
    return (await ask(mind, message)).reply.text


async def standing(mind, message):
    """The moves of the position that the conversation is left at."""
    (widget,) = (await ask(mind, message)).reply.widgets
    board = Discussion.of(widget).board
    return board.root().variation_san(board.move_stack)


@pytest.mark.slow
async def test_a_line_is_tried_for_both_sides_and_taken_back(mind, scripted):
    await ask(mind, f"{ITALIAN} what now?")
    assert (await standing(mind, "what about d4")).endswith("5. d4")
    scripted.script = ["them: pawn takes"]
    assert (await standing(mind, "and if he takes with the pawn?")).endswith("5. d4 exd4")
    assert (await standing(mind, "go back")).endswith("5. d4")
    assert (await standing(mind, "no wait, d3 instead")).endswith("5. d3")
    assert await standing(mind, "back to the starting position") == ITALIAN


@pytest.mark.slow
async def test_the_board_outlasts_another_topic_and_the_model_may_not_speak_of_it(mind, scripted):
    await ask(mind, f"{SCHOLAR} best move?")
    scripted.script = ["You are welcome. Next you should play Nd4, which wins."]
    thanked = await said(mind, "thanks a lot, have a nice day")
    assert thanked.startswith("You are welcome.")
    assert "Nd4" not in thanked
    scripted.script = ["Because it is polite."]
    assert await said(mind, "why?") == "Because it is polite."
    assert "White threatens Qxf7#." in await said(mind, "what is he threatening?")
    scripted.script = ["Jupiter."]
    assert await said(mind, "Which planet is known for its great red spot?") == "Jupiter."


@pytest.mark.parametrize(
    "claim",
    ["This is the Sicilian Defense.", "The open d-file is crucial.", "Walk the king to e3."],
)
@pytest.mark.slow
async def test_a_models_claim_about_the_board_is_held_back(mind, scripted, claim):
    await ask(mind, f"{SCHOLAR} whose turn is it?")
    scripted.script = [claim]
    assert await said(mind, "tell me a joke") == NOT_ON_THE_BOARD


@pytest.mark.slow
async def test_a_move_that_cannot_be_made_leaves_the_board_as_it_was(mind):
    await ask(mind, f"{ITALIAN} what now?")
    turn = await ask(mind, "what if I play Qh8")
    assert "not legal" in turn.reply.text
    assert len(Discussion.of(turn.reply.widgets[0]).board.move_stack) == 8


@pytest.mark.parametrize(
    ("message", "words"),
    [
        (f"is my d4 pawn weak? {ISOLANI}", "White's pawn on d4 is isolated."),
        (f"what is the best move for Black? {ISOLANI}", "Suppose that it were Black's move."),
        (f"what's my plan in {ISOLANI}", "White has an isolated queen's pawn."),
        (f"which is better, a3 or Be3? {ISOLANI}", "Be3 develops the bishop"),
        ("is there a mate in 2? kbK5/pp6/1P6/8/8/8/8/R7 w", "Ra6 forces mate in 2"),
        ("who is winning? 6K1/3k2P1/8/8/8/7r/8/4R3 w", "Lucena"),
        ("is anything hanging? 6k1/5ppp/8/3b4/8/7P/5PP1/3R2K1 b", "cheaper: the bishop on d5."),
        ("how do I play the Caro-Kann?", "1. e4 c6"),
    ],
)
@pytest.mark.slow
async def test_a_question_gets_the_answer_that_it_asks_for(mind, message, words):
    turn = await ask(mind, message)
    assert words in turn.reply.text
    assert isinstance(turn.reply.widgets[0], BoardWidget)


@pytest.mark.slow
async def test_a_plan_has_arrows_for_both_sides(mind):
    (widget,) = (await ask(mind, f"what's my plan in {ISOLANI}")).reply.widgets
    board = chess.Board(ISOLANI)
    assert {board.color_at(chess.Move.from_uci(arrow).from_square) for arrow in widget.arrows} == {
        True,
        False,
    }


@pytest.mark.slow
async def test_asking_about_safety_does_not_give_the_best_move_away(mind):
    turn = await ask(mind, "is my king safe? r3k3/8/8/3N4/8/8/5PPP/6K1 w - - 0 1")
    assert "no escape square off the back rank" in turn.reply.text
    assert "c7" not in turn.reply.text
    (widget,) = turn.reply.widgets
    assert (widget.arrow, widget.arrows, widget.ahead) == ("", (), ())


@pytest.mark.slow
async def test_one_position_gets_one_story_until_a_deeper_search_is_asked_for(mind):
    first = await ask(mind, "best move? 6K1/3k2P1/8/8/8/7r/8/4R3 w")
    best = re.search(r"The best move is (\S+)\.", first.reply.text)[1]
    other = "Kf7" if best != "Kf7" else "Re4"
    assert f"{other} is the best move" not in await said(mind, f"why not {other}?")
    await ask(mind, "go back")
    deeper = await ask(mind, "are you sure? think longer")
    assert deeper.reply.widgets[0].depth > first.reply.widgets[0].depth


@pytest.mark.parametrize(
    ("words", "moves"),
    [
        ("takes", {"exd4", "Nxd4", "Bxd4", "Nxe4"}),
        ("knight takes pawn on e4", {"Nxe4"}),
        ("h-pawn moves", {"h6", "h5"}),
        ("castles", {"O-O"}),
        ("castles long", set()),
        ("nxd4", {"Nxd4"}),
    ],
)
def test_a_described_move_is_found_on_the_board(words, moves):
    board = chess.Board("r1bqk2r/pppp1ppp/2n2n2/2b1p3/2BPP3/2P2N2/PP3PPP/RNBQK2R b KQkq - 0 5")
    found = {board.san(move) for move in Described(words).matches(board)}
    assert found == moves


_WORDS = st.sampled_from(
    ["knight", "queen", "h pawn", "e4", "nf3", "Bxc6+", "o-o", "e8=q", "takes", "(", "|"]
)


@given(st.lists(_WORDS | st.text(max_size=5), max_size=6), st.data())
def test_whatever_a_local_model_may_write_is_read_as_moves(words, data):
    question = Question(" ".join(words), "try")
    written = data.draw(st.from_regex(described.pattern_for(question), fullmatch=True))
    found = described.read_forms(written, question, chess.WHITE)
    assert found
    assert all(chess.Board().is_legal(move) for form in found for move in form.matches(chess.Board()))


@given(st.integers(-3, 9), st.sampled_from(["", "g1f3", "a1a8"]), st.booleans())
def test_any_widget_gives_a_discussion_that_survives_being_stored(tried, arrow, arrow_tried):
    widget = BoardWidget(chess.STARTING_FEN, ("e2e4", "e7e5"), arrow, tried=tried, arrow_tried=arrow_tried)
    talk = Discussion.of(widget)
    again = Discussion.of(plain(talk, []).widget)
    assert (again.board, again.tried, again.user) == (talk.board, talk.tried, talk.user)
    assert 0 <= talk.tried <= len(talk.board.move_stack)


def test_the_weights_know_exactly_the_tools_that_exist():
    assert set(classify("hello", b"")[0]) == set(TOOLS)


@pytest.mark.slow
async def test_every_tool_answers_in_any_position(mind, monkeypatch):
    for constant in ("NODES", "_GLANCE", "_SECOND_LOOK"):
        monkeypatch.setattr(analysis, constant, 500)
    conversation = Conversation(mind.coach, Caller("", ReplyOptions(), ignore))
    chance = random.Random(1)
    for _ in range(6):
        board = random_game(chance, chance.choice((0, 9, 40, 120, 250)))
        talk = Discussion(board, chance.random() < 0.5)
        for tool in chance.sample(TOOLS, len(TOOLS)):
            moves = [talk.board.san(move) for move in talk.board.legal_moves]
            words = chance.choice((moves, ["bishop", "d5", "black", ""]))
            text = " ".join(chance.sample(words, min(len(words), chance.randint(1, 2))))
            answer = await conversation.answer(talk, Question(text, tool, chance.choice(SIDES)))
            assert answer.text.strip()
            talk = Discussion.of(answer.widget)
            assert talk.board == answer.discussion.board
