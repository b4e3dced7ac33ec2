import chess
import chess.engine
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.truth import Referee
from mindloft.coach import lines
from mindloft.coach.explaining.pointing import mentions
from mindloft.coach.explaining.wording import pattern_of
from mindloft.coach.voice import sift
from tests.support.helpers import ask, run

FORK = "r3k3/8/8/3N4/8/8/5PPP/6K1 w - - 0 1"
FACTS = ["Nc7+ forks the king on e8 and the rook on a8.", "After Nc7+ Kd7 Nxa8, White has won a rook."]
SCHOLAR = "1. e4 e5 2. Bc4 Nc6 3. Qh5"

pytestmark = pytest.mark.usefixtures("stockfish")


@pytest.fixture
def referee(stockfish):
    with chess.engine.SimpleEngine.popen_uci(str(stockfish)) as engine:
        yield Referee(engine)


@pytest.mark.parametrize(
    ("fen", "motif", "words"),
    [
        (FORK, "fork", FACTS[0]),
        ("4k3/p7/8/4q3/8/8/P4KPP/7R w - - 0 1", "pin", "Re1 pins the queen on e5 to the king on e8."),
        ("q7/8/8/3k4/8/8/4B1PP/6K1 w - - 0 1", "skewer", "Bf3+ skewers the king on d5 to the queen on a8."),
        ("6k1/5ppp/8/8/8/8/r7/3R2K1 w - - 0 1", "backRankMate", "Rd8# is a back-rank mate"),
        ("6rk/6pp/8/6N1/8/8/8/6K1 w - - 0 1", "smotheredMate", "Nf7# is a smothered mate"),
        ("6k1/5ppp/8/3b4/8/7P/5PP1/3R2K1 w - - 0 1", "hangingPiece", "takes the undefended bishop on d5"),
        (
            "4k3/pp6/q7/8/4N3/8/6PP/4R1K1 w - - 0 1",
            "discoveredAttack",
            "discovered check from the rook on e1",
        ),
        ("rnb1kb1r/pp3ppp/2p5/4q3/4n3/3Q4/PPPB1PPP/2KR1BNR w kq - 0 9", "doubleCheck", "forces mate in 3"),
        ("2r5/pp3kp1/1n1R1p1p/4p3/4N3/2P1P3/PP3KPP/8 w - - 2 24", "fork", "Rxb6 axb6, Nd6+ forks"),
        ("8/P6k/8/8/8/8/6p1/K7 w - - 0 1", "promotion", "a8=Q"),
    ],
)
@pytest.mark.slow
async def test_a_tactic_is_named_and_all_that_is_said_is_true(mind, referee, fen, motif, words):
    told = await run(mind, "chess explain", fen=fen, plain=True)
    assert motif in told["motifs"]
    assert words in told["text"]
    assert (told["grade"], told["line"][0]) == ("best", told["best"])
    assert referee.falsehoods(chess.Board(fen), chess.Move.from_uci(told["best"]), told["text"]) == []


@pytest.mark.parametrize(
    "claim",
    [
        "Nc7+ pins the king on e8 to the rook on a8.",
        "Nc7+ forks the king on e8 and the queen on a8.",
        "Nc7+ forces mate in 3.",
        "After Nc7+ Kd7 Nxa8, White has won a queen.",
        "Nxc7+ is strong.",
        "Nc7+ is a blunder.",
        "Even so, Black is winning.",
        "Nc7+ shields the king on g1 from the rook on a8.",
        "It ignores the attack on the pawn on f2.",
        "Nc7+ unpins the pawn on g2.",
        "Kh1 brings the king closer to the pawn on f2.",
    ],
)
@pytest.mark.slow
def test_the_referee_catches_false_statements(referee, claim):
    assert referee.falsehoods(chess.Board(FORK), chess.Move.from_uci("d5c7"), claim)


@pytest.mark.parametrize(
    ("move", "reason"),
    [
        ("e4", "pawn in the centre"),
        ("Nf3", "develops the knight"),
        ("g3", "opens a line for the bishop on f1"),
    ],
)
@pytest.mark.slow
async def test_a_quiet_move_gets_a_reason(mind, move, reason):
    assert reason in (await run(mind, "chess explain", fen=chess.STARTING_FEN, move=move, plain=True))["text"]


@pytest.mark.parametrize(
    ("fen", "move", "said", "unsaid"),
    [
        (
            "r1bqkb1r/ppp2ppp/2n5/3np1B1/8/3P1N1P/PPP2PP1/RN1QKB1R b KQkq - 1 6",
            "Nde7",
            "shields the queen on d8 from the bishop on g5",
            "quiet move",
        ),
        (
            "r2q1rk1/1b1n1pbp/1p1p1np1/pp2p3/4P3/B1PP1NPP/P2N1PBK/R2Q1R2 b - - 1 13",
            "h5",
            "It ignores the attack on the pawn on d6.",
            "was better.",
        ),
        ("R7/5pkp/8/8/6p1/6P1/3rp2P/1R4K1 w - - 3 42", "Re1", "blocks the passed pawn on e2", "Even so"),
        ("4k3/pp6/8/8/8/8/PP6/3QK3 b - - 0 1", "Ke7", "Even so, White is winning.", "blunder"),
        ("5r2/p1k3p1/2p3p1/3pP3/3r3P/P6R/2P5/KR6 w - - 0 39", "Rb5", "Black is now winning", "still"),
        ("3br1kr/7p/4p1pQ/P5P1/1B5P/P6q/5R2/6K1 w - - 2 36", "Rf8+", "forces mate in 2", "forks"),
        ("8/5kp1/2K1p3/2B3r1/8/2N2p2/1PP5/8 b - - 3 48", "Rxc5+", "f1=Q", "has won material"),
        ("r4r2/8/p3k2p/2R1npp1/P7/5P1N/4N1PP/2K4R b - - 0 29", "Nd3+", "has won a rook.", "for a pawn"),
        (
            "r2q1rk1/1bp1ppbp/p5p1/2p5/3PN3/4PPP1/PPP3KP/R1BQ3R b - - 0 13",
            "Bxe4",
            "trades the bishop for the knight on e4",
            "aims",
        ),
        ("5rk1/5ppp/2n5/7Q/8/3B4/1n2KPPP/8 b - - 0 1", "Nxd3", "mate by taking the bishop on d3", "quiet"),
        ("7k/8/p7/P7/3K4/8/8/8 w - - 0 1", "Kc5", "closer to the pawn on a6", "quiet move"),
    ],
)
@pytest.mark.slow
async def test_what_matters_is_said_and_the_rest_is_not(mind, referee, fen, move, said, unsaid):
    text = (await run(mind, "chess explain", fen=fen, move=move, plain=True))["text"]
    assert said in text
    assert unsaid not in text
    board = chess.Board(fen)
    assert referee.falsehoods(board, board.parse_san(move), text) == []


async def test_a_beginner_is_told_what_a_fork_is(mind):
    await mind.coach.prefer(skill="beginner")
    assert "one piece attacking two" in (await run(mind, "chess explain", fen=FORK, plain=True))["text"]


@pytest.mark.parametrize(
    ("said", "survives"),
    [
        ("Look, Nc7+ forks Black's king on e8 and the rook on a8!", True),
        ("So after Nc7+ Kd7 Nxa8, White comes away with a rook.", True),
        ("Well spotted!", True),
        ("Nc7+ pins the king on e8 and the rook on a8.", False),
        ("Nc7+ forks your king on e8 and the rook on a8.", False),
        ("Nc7+ forks the rook on e8 and the king on a8.", False),
        ("Nc7+ almost forks the king on e8 and the rook on a8.", False),
        ("Nc7+ is forked by the king on e8 and the rook on a8.", False),
        ("Nc7# forks the king on e8 and the rook on a8.", False),
        ("After Nc7+ Kd7 Nxa8, Black has won a rook.", False),
        ("After Nc7+ Nxa8, White has won a rook.", False),
        ("Oops, Nc7+ forks the king on e8 and the rook on a8.", False),
        ("Watch for pins like this.", False),
    ],
)
def test_a_sentence_is_shown_only_if_it_says_what_a_fact_does(said, survives):
    worded = sift(f"1) {said}", chess.Board(FORK), FACTS, True)
    assert (said in worded.text, worded.kept) == (survives, survives)
    assert survives or worded.text == " ".join(FACTS)


async def test_explain_gives_the_checked_wording(mind, scripted):
    scripted.script = ["1) Nice! Nc7+ forks the king on e8 and the rook on a8.\n2) It also pins the queen."]
    told = await run(mind, "chess explain", fen=FORK)
    assert told["text"] == f"Nice! {told['plain']}"
    assert told["sentences"] == {"kept": 2, "dropped": 1}


def test_each_move_and_square_of_a_text_is_placed():
    found = mentions(" ".join(FACTS), chess.Board(FORK))
    assert [each.move.uci() if each.move else chess.square_name(each.square) for each in found] == [
        *("d5c7", "e8", "a8", "d5c7", "e8d7", "c7a8")
    ]


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        (f"Given {FORK}, where is the Black Rook?", "The black rook is on a8."),
        (
            "How many pawns do black and white have after e4 c5 Nf3 d6 d4 cxd4",
            "Black has 8 pawns, and White has 7 pawns.",
        ),
        ("1. e4 d5 2. exd5 Qxd5 - what was the last piece captured?", "a white pawn, on d5"),
        ("1. e4 a6 2. e5 d5 3. exd6: which pieces were taken?", "a black pawn on d5"),
        ("How many captures occurred in d4 Nf6 Bf4?", "0 captures"),
        (f"What is on d5 in {FORK}", "A white knight stands on d5."),
        (f"{SCHOLAR} Is Ke7 legal?", "Yes, Ke7 is legal."),
        (f"{SCHOLAR} what is the threat?", "White threatens Qxf7#."),
        ("1. e4 e5 2. Ke3 best move?", "2. “Ke3” is not legal"),
        ("Best move in 4k3/8/8/8/8/8/8/8 w - - 0 1", "White has no king"),
        ("1. f3 e5 2. g4 Qh4# what should White play?", "checkmate, and Black has won"),
    ],
)
async def test_a_question_in_any_chat_is_computed(mind, encoders, question, answer):
    turn = await ask(mind, question)
    assert answer in turn.reply.text
    assert not turn.trace.calls


@pytest.mark.slow
async def test_a_follow_up_is_about_the_board_that_was_shown(mind, scripted):
    first = await ask(mind, f"What should Black play after {SCHOLAR}?")
    assert (first.reply.route, len(first.reply.widgets[0].moves)) == ("best_move", 5)
    assert "After Nf6, Qxf7# is checkmate." in (await ask(mind, "Why not Nf6?")).reply.text
    assert "h5" in (await ask(mind, "Where is the white queen?")).reply.text
    assert (await ask(mind, "Thanks, tell me a joke")).reply.text == "I see."


def test_lichesss_scale():
    move, other = chess.Move.from_uci("e2e4"), chess.Move.from_uci("d2d4")
    grades = [lines.grade(lines.Line((move,), 0), lines.Line((other,), -each)) for each in (54, 55, 111, 169)]
    assert grades == ["good", "inaccuracy", "mistake", "blunder"]
    assert round(lines.move_accuracy(10), 1) == 64.6
    assert lines.game_accuracy([50, 50, 50], chess.WHITE) == {True: 100, False: 100}


@given(st.data(), st.sampled_from([True, False, None]))
def test_whatever_a_local_model_may_write_passes_the_check(data, good):
    board = chess.Board("r1bqkbnr/pppp1ppp/2n5/4p3/4P3/5N2/PPPP1PPP/RNBQKB1R w KQkq - 2 3")
    facts = [
        "Nxe5 takes the pawn on e5 and attacks the knight on c6.",
        "After Nxe5 Nxe5, Black has won a knight for a pawn.",
        "Bb5 was better.",
    ]
    worded = sift(data.draw(st.from_regex(pattern_of(facts, good), fullmatch=True)), board, facts, good)
    assert (worded.kept, worded.dropped) == (3, ())
