import random
from contextlib import suppress

import chess
import chess.pgn
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindloft.coach.openings import load_openings, opening_of
from mindloft.coach.puzzles import parse_puzzles, read_puzzles
from mindloft.coach.reading import pgn
from mindloft.coach.reading.messages import find_position
from mindloft.coach.reading.moves import parse_typed
from mindloft.coach.reading.positions import parse_fen
from mindloft.core.errors import InputError
from tests.support.helpers import refusal, run

ITALIAN = ["e2e4", "e7e5", "g1f3", "b8c6", "f1c4", "f8c5"]


async def read(mind, tmp_path, text, encoding="utf-8"):
    (path := tmp_path / "games.pgn").write_text(text, encoding)
    return await run(mind, "chess read", file=str(path))


@pytest.mark.parametrize(
    "moves",
    [
        "1. e4 e5 2. Sf3 Sc6 3. Lc4 Lc5",
        "1. e4 e5 2. ♘f3 ♞c6 3. ♗c4 ♝c5",
        "1.e4 e5 2.Cf3 Cc6 3.Fc4 Fc5",
        "1. e2-e4 e7-e5 2. Ng1-f3 Nb8-c6 3. Bf1-c4 Bf8-c5 *",
        "e4 e5 Nf3 ; a remark\nNc6 {over\n\ntwo lines} Bc4 (Bb5 a6) 3… Bc5 +=",
    ],
)
async def test_a_piece_is_never_read_as_a_pawn(mind, tmp_path, moves):
    assert [each["moves"] for each in await read(mind, tmp_path, moves)] == [ITALIAN]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "latin-1", "utf-16"])
async def test_a_game_as_people_save_it_is_read_whole(mind, tmp_path, encoding):
    text = (
        'My games\r\n[White "Réti, R"]\r\n[Black "Müller"]\r\n\r\n1. e4 e5 2. Nf3 Nf6 3. Bc4 '
        "Bc5\r\n\r\n4. 0-0 o-o $9 5. d4 d5 6. exd5 Nxd5 ?! 1-0"
    )
    (game,) = await read(mind, tmp_path, text, encoding)
    assert (game["headers"], len(game["moves"]), game["error"]) == (
        {"White": "Réti, R", "Black": "Müller"},
        12,
        None,
    )


@pytest.mark.parametrize(
    ("moves", "named"),
    [
        ("1. e4 e5 2. Ke3 Nc6 *", "Move 2. “Ke3” is not legal"),
        ("1. e4 e5 2. Xf3 *", "Move 2. “Xf3” is not a move"),
        ("1. e4 (1. d4 Ke7) e5 *", "Move 1... “Ke7”"),
        ("1. e4 {open e5", "never closed"),
        ("1. e4 (1. d4 d5", "never closed"),
        ("1. d4 d5 2. Nf3 Nf6 3. Nd2 *", "either of two"),
    ],
)
async def test_a_bad_game_is_named_and_the_others_are_read(mind, tmp_path, moves, named):
    games = await read(
        mind, tmp_path, f'[Event "a"]\n1. e4 *\n[Event "b"]\n[White "Ann"]\n{moves}\n[Event "c"]\n1. d4'
    )
    assert [each["moves"] for each in games[::2]] == [["e2e4"], ["d2d4"]]
    assert games[1]["error"].startswith("Game 2 (Ann – ?)")
    assert named in games[1]["error"]


async def test_prose_is_no_game(mind, tmp_path):
    (path := tmp_path / "a.pgn").write_text("Dear Ann, see you at the club.")
    assert "holds no chess game" in await refusal(mind, "chess read", file=str(path))


async def test_every_shared_file_is_read_as_python_chess_reads_it(mind, shared_data):
    for path in sorted((shared_data / "pgn").iterdir()):
        with path.open(encoding="utf-8-sig") as file:
            theirs = [
                [m.uci() for m in game.mainline_moves()]
                for game in iter(lambda: chess.pgn.read_game(file), None)
            ]
        games = await run(mind, "chess read", file=str(path))
        assert [(each["moves"], each["error"]) for each in games] == [(each, None) for each in theirs], (
            path.name
        )


def random_game(seed):
    chance, game = random.Random(seed), chess.pgn.Game()
    game.setup(chess.Board.from_chess960_pos(seed % 960) if seed % 3 else chess.Board())
    nodes = [game]
    for _ in range(40):
        node = chance.choice(nodes[-3:])
        if moves := [each for each in node.board().legal_moves if not node.has_variation(each)]:
            nodes.append(
                node.add_variation(
                    chance.choice(moves), nags=chance.sample(range(1, 20), chance.randrange(2))
                )
            )
            nodes[-1].comments += ['a (b) 1-0 [x "y"]'] * (chance.random() < 0.2)
    return game


@given(st.integers(0, 10_000))
@pytest.mark.slow
def test_any_tree_reads_back_as_it_was_written(seed):
    text = str(random_game(seed))
    assert [str(pgn.require_game(each)) for each in pgn.split_games(f"{text}\n\n{text}")] == [text, text]


@given(st.integers(0, 20), st.integers(0, 600), st.text('(){}[]"$;.*\n e4Nx', max_size=4))
@pytest.mark.slow
def test_a_damaged_game_is_legal_as_far_as_it_goes(seed, cut, put):
    text = str(random_game(seed))
    for entry in pgn.split_games(text[:cut] + put + text[cut + 1 :]):
        parsed = pgn.parse_game(entry)
        assert parsed.error or all(node.parent.board().is_legal(node.move) for node in parsed.game.mainline())


@pytest.mark.parametrize("ending", ["b - -", "b - - - -", "b", "b KQkq e3 0 0"])
def test_missing_counters_are_filled_in(ending):
    assert parse_fen(f"4k3/8/8/8/8/8/8/4K2B {ending}").fen() == "4k3/8/8/8/8/8/8/4K2B b - - 0 1"


@pytest.mark.parametrize(
    ("fen", "cause"),
    [
        ("4k3/8/8/8/8/8/8/8 w - - 0 1", "White has no king"),
        ("4k3/4R3/8/8/8/8/8/4K3 w - - 0 1", "just moved is in check"),
        ("P3k3/8/8/8/8/8/8/4K3 w - - 0 1", "last rank"),
        ("4k4/8/8/8/8/8/8/4K3 w - - 0 1", "8 columns"),
        ("hello", "not a FEN"),
    ],
)
async def test_a_bad_position_never_reaches_the_engine(mind, fen, cause):
    assert cause in await refusal(mind, "chess explain", fen=fen, plain=True)
    assert mind.coach.engine.pid is None


@given(st.integers(0, 50), st.integers(0, 70), st.text("kKqP18/ w-e3", max_size=2))
def test_any_fen_is_refused_or_valid(seed, cut, put):
    board = random_game(seed * 3).end().board()
    assert parse_fen(fen := board.fen()).fen() == fen
    with suppress(InputError):
        assert parse_fen(fen[:cut] + put + fen[cut + 1 :]).is_valid()


@pytest.mark.parametrize(
    ("typed", "uci"), [("nf3", "g1f3"), ("b4", "b2b4"), ("G1F3", "g1f3"), ("1. e4!", "e2e4"), ("♘c3", "b1c3")]
)
def test_typed_moves(typed, uci):
    assert parse_typed(chess.Board(), typed).uci() == uci


@pytest.mark.parametrize(
    ("message", "plies"),
    [
        ("After 1. e4 e5 2. Nf3, why not d6?", 3),
        ("How many pawns after the following move - e4?", 1),
        (f"From {chess.STARTING_FEN} after e4 e5, what now?", 2),
        (f"{chess.STARTING_FEN} why not a3?", 0),
        ('[White "A"]\n\n1. e4 {best} e5 *\n\nWho is better?', 2),
        ("Add cells a3 and b4", None),
        ("Print it on a4 paper", None),
    ],
)
def test_the_position_in_a_message(message, plies):
    given = find_position(message)
    assert (len(given.board.move_stack) if given else None) == plies


@given(
    st.lists(
        st.sampled_from(
            ["e4", "1.", "Nf3", "O-O", "{", "}", "(", "move", chess.STARTING_FEN, '[A "b"]', "\n", "*", "e5"]
        ),
        max_size=8,
    )
)
def test_any_message_gives_a_valid_position_or_none(words):
    with suppress(InputError):
        assert (given := find_position(" ".join(words))) is None or given.board.is_valid()


def test_an_opening_is_named_through_a_transposition(shared_data):
    board = find_position("1. Nf3 Nc6 2. e4 e5 3. Bc4 a6").board
    assert opening_of(board, load_openings(shared_data / "openings" / "c.tsv")).startswith("Italian Game")


PUZZLE = "x,6k1/5ppp/8/8/8/8/r7/3R2K1 b - - 0 1,a2a3 d1d8,600,80,90,10,mate backRankMate"


def test_puzzles_with_a_header_or_none_and_compressed(tmp_path):
    import pyarrow

    with pyarrow.output_stream(path := tmp_path / "p.csv.zst", compression="zstd") as stream:
        stream.write(f"PuzzleId;FEN;Moves;Rating;a;b;c;Themes\n{PUZZLE.replace(',', ';')}".encode())
    assert read_puzzles(path) == parse_puzzles(PUZZLE)
    board, solution = read_puzzles(path)[0].set_up()
    assert board.gives_checkmate(solution[0])


@given(st.integers(0, 90), st.text(max_size=3))
def test_a_damaged_puzzle_is_skipped_or_refused(cut, put):
    for puzzle in parse_puzzles(PUZZLE[:cut] + put + PUZZLE[cut + 1 :]):
        with suppress(InputError):
            assert puzzle.set_up()[0].is_valid()


def test_a_shuffled_start_with_no_variant_header_is_chess960():
    text = '[FEN "bqnrnkrb/pppppppp/8/8/8/8/PPPPPPPP/BQNRNKRB w KQkq - 0 1"]\n\n1. g3 g6 2. O-O O-O *'
    (entry,) = pgn.split_games(text)
    board = pgn.require_game(entry).end().board()
    assert (board.chess960, board.king(chess.WHITE)) == (True, chess.G1)
