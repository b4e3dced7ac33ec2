import shutil

import chess
import chess.engine
import pytest

from benchmarks.truth import Referee
from mindloft.coach import supplies
from mindloft.coach.strategy.features import features
from mindloft.coach.strategy.structures import named_structure
from tests.support.helpers import refusal, require_program, run

pytestmark = pytest.mark.usefixtures("stockfish")


@pytest.mark.parametrize(
    ("fen", "move", "said", "unsaid"),
    [
        ("r1bqkb1r/1p3ppp/p4n2/3P4/1n6/N1N5/PP2BPPP/R1BQK2R b KQkq - 2 11", "Bc5", "develops", "has won"),
        ("kbK5/pp6/1P6/8/8/8/8/R7 w", None, "zugzwang after Ra6", "Ra5"),
        ("3k4/8/8/8/8/8/1r6/R3K3 w Q", "O-O-O+", "has won a rook", "shelter"),
        ("6K1/3k2P1/8/8/8/7r/8/4R3 w", "Re4", "Lucena bridge", "quiet"),
        ("8/2P5/8/8/3r4/8/2K5/k7 w", "c8=Q", "Rc4+ Qxc4, it is stalemate", "has won"),
        ("6k1/6p1/8/7Q/8/8/1q3PPP/r4NK1 w", "Qe8+", "perpetual check", "diagonal"),
        (
            "r1bqkb1r/pppp1ppp/2n2n2/4p3/2B1P3/5N2/PPPP1PPP/RNBQK2R w KQkq - 4 4",
            "Ng5",
            "f7, which is now hit twice",
            "e4",
        ),
        ("7k/ppp5/8/PPP5/8/8/8/7K w", "b6", "breakthrough", "quiet"),
        ("8/8/8/6k1/1P6/8/8/7K b", "Kf6", "square of the pawn on b4", "winning"),
        ("8/8/4k3/8/8/4K3/4P3/8 w", "Ke4", "key square", "draw"),
        ("4k3/8/8/4P3/4K3/8/8/8 b", "Ke7", "Ke7", "winning"),
        ("5k2/8/8/6KP/8/8/4B3/8 b", "Kg7", "wrong bishop", "winning"),
        ("4k3/R7/8/3KP3/8/8/8/1r6 b", "Rb6", "Philidor position", "winning"),
        (
            "rnbqkbnr/ppp2ppp/4p3/3pP3/3P4/8/PPP2PPP/RNBQKBNR b KQkq - 0 3",
            "c5",
            "undermines the pawn on e5",
            "quiet",
        ),
        ("r2q1rk1/1p2bppp/p2p4/4p3/4P3/2N5/PPP2PPP/R2Q1RK1 w - - 0 21", "Nd5", "outpost", "quiet"),
        ("r5k1/pp3ppp/8/8/8/7P/PP3PP1/3R2K1 w - - 0 25", "Rd7", "seventh rank", "quiet"),
    ],
)
@pytest.mark.slow
async def test_the_idea_is_named_and_nothing_false_is_said(mind, stockfish, fen, move, said, unsaid):
    told = await run(mind, "chess explain", fen=fen, move=move, plain=True)
    assert said in told["text"]
    assert unsaid not in told["text"]
    with chess.engine.SimpleEngine.popen_uci(str(stockfish)) as engine:
        played = chess.Move.from_uci(told["line"][0])
        assert Referee(engine).falsehoods(chess.Board(fen), played, told["text"]) == []


@pytest.mark.parametrize(
    ("fen", "claim"),
    [
        (
            "r1bqkb1r/1p3ppp/p4n2/3P4/1n6/N1N5/PP2BPPP/R1BQK2R b KQkq - 2 11",
            "After Bc5 Be3 Bxe3, Black has won a bishop.",
        ),
        ("6k1/5ppp/8/8/8/8/r7/3R2K1 w", "Rd8# forces mate in 2."),
        (chess.STARTING_FEN, "With e4, White threatens Qh5, winning a pawn."),
        (chess.STARTING_FEN, "After e4 d5 exd5, Black has an isolated pawn on c7."),
        ("6k1/5ppp/8/3b4/8/7P/5PP1/3R2K1 w", "Rxd5 trades rooks."),
        ("6k1/6p1/8/7Q/8/8/5PPP/6K1 w", "After Qe8+ Kh7 Qh5+, White has a perpetual check, and a draw."),
    ],
)
@pytest.mark.slow
def test_the_referee_searches_outcomes_trades_and_mates(stockfish, fen, claim):
    board = chess.Board(fen)
    move = next(
        move for move in board.legal_moves if f"{board.san(move)}" in claim.replace(",", "").split()[:2]
    )
    with chess.engine.SimpleEngine.popen_uci(str(stockfish)) as engine:
        assert Referee(engine).falsehoods(board, move, claim)


@pytest.mark.slow
async def test_a_capture_that_is_not_taken_back_is_no_trade(mind):
    fen = "r1bqkb1r/1p3ppp/p1n2n2/3p4/4P3/N1N5/PP3PPP/R1BQKB1R w KQkq"
    text = (await run(mind, "chess explain", fen=fen, move="exd5", plain=True))["text"]
    assert text.startswith(("exd5 wins the pawn on d5", "exd5 takes the pawn on d5"))
    assert "trade" not in text


def test_weaknesses_and_structures_are_found_for_either_colour():
    board = chess.Board("r1bq1rk1/pp2bppp/2n1pn2/8/3P4/2NB1N2/PP3PPP/R1BQR1K1 w - - 0 11")
    for position, owner, square in ((board, "White", "d4"), (board.mirror(), "Black", "d5")):
        assert f"an isolated pawn on {square}" in [feature.words for feature in features(position)]
        assert named_structure(position).startswith(f"{owner} has an isolated queen's pawn.")


@pytest.fixture(scope="module")
def gaviota(tmp_path_factory):
    """Debian's three-piece tables."""
    require_program("apt-get")
    apt = supplies.Apt(tmp_path_factory.mktemp("gaviota"))
    assert apt.unpack("gaviotatb")
    return apt.unpacked / "usr" / "share" / "gaviotatb" / "gtb4"


@pytest.mark.slow
async def test_results_come_from_tablebases_where_there_are_some(mind, gaviota, tmp_path):
    assert "holds no Syzygy" in await refusal(mind, "chess tablebases", folder=str(tmp_path))
    await run(mind, "chess tablebases", folder=str(gaviota))
    fen = "8/8/8/4k3/8/8/8/R3K3 w"
    best = await mind.coach.analyst.best(chess.Board(fen))
    assert best.proven
    assert f"forces mate in {best.mate}." in (await run(mind, "chess explain", fen=fen, plain=True))["text"]
    told = await run(mind, "chess explain", fen="8/8/4k3/8/8/4K3/4P3/8 w", move="Kd3", plain=True)
    assert "the tablebase now gives a draw" in told["text"]
    damaged = shutil.copytree(gaviota, tmp_path / "damaged")
    (damaged / "krk.gtb.cp4").write_bytes(b"not a table")
    await run(mind, "chess tablebases", folder=str(damaged))
    assert "is damaged" in await refusal(mind, "chess explain", fen=fen, plain=True)
