import asyncio
import io
import random
import shutil
import signal
import tarfile

import chess
import psutil
import pytest

from mindloft.coach import sites, supplies
from mindloft.coach.library import Kept
from mindloft.coach.match import Match, Terms
from mindloft.coach.preferences import LEVELS
from mindloft.coach.reading.pasted import read_pasted
from mindloft.core.events import ignore
from tests.support.helpers import ask, refusal, run, start_cli, wait_for

GAME = '[White "Ann"]\n[Black "Bob"]\n\n1. e4 e5 2. Bc4 Nc6 3. Qh5 Nf6 4. Qxf7# 1-0\n'

pytestmark = pytest.mark.usefixtures("stockfish")


def is_gone(process):
    return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE


async def test_a_dead_engine_is_restarted(mind):
    engine = mind.coach.engine
    await engine.analyse(chess.Board(), nodes=100)
    search = asyncio.create_task(engine.analyse(chess.Board()))
    await asyncio.sleep(0.05)
    psutil.Process(old := engine.pid).kill()
    assert (await search)[0].moves
    assert engine.pid != old


async def test_cancelled_reviews_leave_one_engine_and_quitting_leaves_none(mind):
    for delay in (0, 0.05, 0.6):
        review = asyncio.create_task(mind.coach.review(Kept("g", read_pasted(GAME)), ignore))
        await asyncio.sleep(delay)
        review.cancel()
        await asyncio.wait([review])
    assert (await mind.coach.explain(chess.Board())).grade == "best"
    (engine,) = [each for each in psutil.Process().children() if "stockfish" in each.name()]
    await mind.coach.engine.close()
    assert is_gone(engine)


def test_no_engine_outlives_a_killed_app(tmp_path):
    (path := tmp_path / "many.pgn").write_text(GAME * 50)
    with start_cli("chess", "review", path) as app:
        engines = wait_for(
            lambda: [each for each in psutil.Process(app.pid).children() if "stockfish" in each.name()]
        )
        app.send_signal(signal.SIGKILL)
    assert wait_for(lambda: is_gone(engines[0]))


async def test_a_file_that_is_no_engine_changes_nothing(mind, stockfish, tmp_path):
    assert "does not run as a chess engine" in await refusal(mind, "chess engine", file=shutil.which("true"))
    own = shutil.copy(stockfish, tmp_path / "my engine")
    await mind.coach.engine.use(own)
    assert mind.coach.engine.path == own


def test_the_official_release_is_unpacked_and_a_damaged_one_is_not(service, monkeypatch, tmp_path):
    build = "stockfish-here.tar"
    monkeypatch.setattr(
        supplies, "_BUILDS", {(supplies.sys.platform, supplies.platform.machine().lower()): build}
    )
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("MINDLOFT_CHESS_DOWNLOADS", service.url)
    service.pages[f"/{build}"] = "not an archive"
    with pytest.raises(supplies.SupplyError, match="damaged"):
        supplies.fetch_engine(tmp_path / "chess")
    assert not list((tmp_path / "chess").iterdir())
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
        archive.add(__file__, "stockfish/stockfish-here")
    service.pages[f"/{build}"] = lambda exchange: (exchange.begin(), exchange.wfile.write(packed.getvalue()))
    assert supplies.fetch_engine(tmp_path / "chess").stat().st_mode & 0o100


async def test_every_level_plays_and_the_weakest_is_careless(mind):
    board, chance = chess.Board("6k1/5ppp/8/3q4/8/7P/5PP1/3R2K1 w - - 0 1"), random.Random(1)
    assert all([board.is_legal(await mind.coach.engine.play(board, each, 0.02, chance)) for each in LEVELS])
    weak = [board.san(await mind.coach.engine.play(board, min(LEVELS), 0.02, chance)) for _ in range(20)]
    assert 0 < weak.count("Rxd5") < 20


@pytest.mark.slow
async def test_a_review_grades_explains_and_annotates(mind, tmp_path):
    (path := tmp_path / "a.pgn").write_text(f'{GAME}\n[Variant "Antichess"]\n1. e3 *')
    game, variant = await run(mind, "chess review", file=str(path), output=str(tmp_path / "out.pgn"))
    assert [each["grade"] for each in game["moves"]][-2:] == ["blunder", "best"]
    assert "Qxf7# is checkmate" in game["moves"][5]["text"]
    assert game["accuracy"]["black"] < game["accuracy"]["white"]
    assert "Game 2" in variant["error"]
    node = list(read_pasted((tmp_path / "out.pgn").read_text()).mainline())[5]
    assert (node.nags, len(node.parent.variations), node.comments) == ({4}, 2, [game["moves"][5]["text"]])


@pytest.mark.slow
async def test_mistakes_are_remembered_only_with_consent(mind):
    await mind.coach.prefer(players=("bob",))
    await mind.coach.review(Kept("g", read_pasted(GAME)), ignore)
    assert await mind.coach.habits() == []
    await mind.coach.allow_remembering(True)
    assert "allowing mate (1 time)" in (await ask(mind, "Which mistakes do I repeat in chess?")).reply.text
    await mind.coach.allow_remembering(False)
    assert await mind.coach.habits() == []


async def test_games_are_fetched_by_name_without_duplicates(mind, service, elsewhere, monkeypatch):
    monkeypatch.setattr(sites, "ADDRESSES", dict.fromkeys(sites.ADDRESSES, service.url))
    service.pages["/api/games/user/Ann"] = GAME + "\n\n" + GAME.replace("Bob", "Cy")
    service.pages["/pub/player/ann/games/archives"] = {
        "archives": [f"{elsewhere.url}/pub/player/ann/games/2026/01"]
    }
    service.pages["/pub/player/ann/games/2026/01"] = {
        "games": [{"pgn": GAME.replace("e5", "{[%clk 0:03:00]} 1... e5")}, {}]
    }
    service.pages["/api/games/user/nobody"] = lambda exchange: exchange.send_json({}, 404)
    service.pages["/api/games/user/busy"] = lambda exchange: exchange.send_json({}, 429)
    assert await run(mind, "chess fetch", name="Ann") == {"games": 2, "new": 2}
    assert await run(mind, "chess fetch", name="Ann", site="chess.com") == {"games": 1, "new": 0}
    assert (elsewhere.received, mind.coach.preferences.players) == ([], ("Ann",))
    assert "no player" in await refusal(mind, "chess fetch", name="nobody")
    assert "wait" in await refusal(mind, "chess fetch", name="busy")
    assert "not a player's name" in await refusal(mind, "chess fetch", name="../admin")


def played(fen, moves, **terms):
    match = Match.begin(chess.Board(fen), Terms(True, 1000, **terms))
    for each in moves.split():
        match.play(match.board.parse_san(each))
    return match


@pytest.mark.parametrize(
    ("fen", "moves", "outcome"),
    [
        ("7k/8/6K1/8/8/8/8/5Q2 w - - 0 1", "Qf7", "Drawn by stalemate."),
        ("7k/8/8/8/8/8/r7/K7 w - - 0 1", "Kxa2", "Drawn by insufficient material."),
        ("7k/8/8/8/8/8/8/KR6 w - - 149 90", "Rb2", "Drawn by the 75-move rule."),
        (chess.STARTING_FEN, "Nf3 Nf6 Ng1 Ng8 " * 4, "Drawn by fivefold repetition."),
        (chess.STARTING_FEN, "f3 e5 g4 Qh4", "Black won by checkmate."),
    ],
)
def test_games_end_by_the_rules(fen, moves, outcome):
    match = played(fen, moves)
    assert (match.over, match.outcome) == (True, outcome)
    match.take_back()
    assert match.users_turn


def test_draws_that_must_be_claimed():
    assert played(chess.STARTING_FEN, "Nf3 Nf6 Ng1 Ng8 " * 2).claim == "threefold repetition"
    assert played("7k/8/8/8/8/8/8/KR6 w - - 100 90", "").claim == "the 50-move rule"
    assert played(chess.STARTING_FEN, "e4 e5").claim == ""


@pytest.mark.parametrize(
    ("top", "outcome"),
    [("6rk", "Black won by time."), ("7k", "Drawn by time against insufficient material.")],
)
def test_a_flag_falls(top, outcome):
    match = played(f"{top}/8/8/8/8/8/8/KR6 w - - 0 1", "Rb2 Kh7", clocks=[60, 1e-9])
    match.run_clock(True)
    assert match.outcome == outcome


async def test_a_month_with_no_archive_is_named_and_the_other_games_are_kept(mind, service, monkeypatch):
    monkeypatch.setattr(sites, "ADDRESSES", {"chess.com": service.url})
    service.pages["/pub/player/ann/games/archives"] = {"archives": ["x/2026/01", "x/2026/02"]}
    service.pages["/pub/player/ann/games/2026/01"] = lambda exchange: exchange.send_json({}, 404)
    service.pages["/pub/player/ann/games/2026/02"] = {"games": [{"pgn": GAME}]}
    events = []
    assert await mind.coach.fetch("chess.com", "Ann", events.append) == (1, 1)
    assert "no archive for 2026/01" in events[-1].text
