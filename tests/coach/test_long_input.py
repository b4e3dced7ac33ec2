from mindloft.coach import puzzles
from mindloft.coach.reading.messages import find_position
from mindloft.coach.reading.pgn import split_games

PUZZLE = "6k1/5ppp/8/8/8/8/r7/3R2K1 b - - 0 1,a2a3 d1d8"


def test_a_long_annotated_game_in_a_message_is_read_to_its_end():
    given = find_position(f"1. e4 {{{'A long note. ' * 2000}}} e5 2. Nf3 * Who is better?")
    assert (len(given.board.move_stack), given.question.strip()) == (3, "Who is better?")


def test_a_brace_that_is_never_closed_stays_in_the_text():
    first, second = split_games('[White "A {"]\n1. e4 { e5\n[White "B"]\n1. d4')
    assert (first.headers, first.movetext.strip()) == ({"White": "A {"}, "1. e4 { e5")
    assert second.headers == {"White": "B"}


def test_a_rare_puzzle_is_found_far_into_a_file(tmp_path, monkeypatch):
    monkeypatch.setattr(puzzles, "_STRETCH_BYTES", 301)
    rows = ["FEN,Moves,Rating", *(f"{PUZZLE},{rating}" for rating in range(1000, 1040))]
    (path := tmp_path / "puzzles.csv").write_text("\n".join(rows))
    for wanted in range(1000, 1040):
        (found,) = puzzles.read_puzzles(path, lambda puzzle, wanted=wanted: puzzle.rating == wanted)
        assert found.rating == wanted
    assert puzzles.read_puzzles(path, lambda puzzle: puzzle.rating == 1) == []
