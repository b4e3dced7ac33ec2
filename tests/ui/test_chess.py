import chess
import pytest
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication, QPlainTextEdit

from tests.support.helpers import until

GAME = '[White "Ann"]\n[Black "Bob"]\n\n1. e4 e5 2. Bc4 Nc6 3. Qh5 Nf6 4. Qxf7# 1-0\n'
LEFT = Qt.MouseButton.LeftButton


class Player:
    def __init__(self, person, qtbot):
        self.person, self._qtbot = person, qtbot

    @property
    def view(self):
        return self.person.all("Chess board")[-1]

    @property
    def moves(self):
        return [each.uci() for each in self.view.board.move_stack]

    def at(self, square):
        return self.view.grid.rect(chess.parse_square(square)).center().toPoint()

    def click(self, *squares):
        for each in squares:
            self._qtbot.mouseClick(self.view, LEFT, pos=self.at(each))

    def drag(self, start, end):
        self._qtbot.mousePress(self.view, LEFT, pos=self.at(start))
        self._qtbot.mouseRelease(self.view, LEFT, pos=self.at(end))

    def key(self, key):
        self._qtbot.keyClick(self.view, key)

    async def paste(self, text):
        await self.person.click("Analyse")
        await self.person.click("Paste, open and export")
        await self.person.pick("Paste")
        (await self.person.find("FEN or PGN", QPlainTextEdit)).setPlainText(text)
        await self.person.click("Open")
        await until(lambda: self.moves or "not" in self.person.text())


@pytest.fixture
async def player(person, mind, qtbot, stockfish):
    await mind.coach.prefer(sounds=False)
    await person.click("Chess")
    return Player(person, qtbot)


@pytest.mark.slow
async def test_a_game_by_click_drag_premove_and_typing_is_saved_as_it_goes(player, person, mind):
    await person.click("Start the game")
    await person.sees("Your move")
    player.click("e2", "e4")
    player.drag("g1", "f3")
    assert (player.moves, player.view.premove.uci()) == (["e2e4"], "g1f3")
    await until(lambda: len(player.moves) == 4)
    await person.type("Type a move", "Ke5")
    await person.sees("“Ke5” is not legal for White")
    player.key(Qt.Key.Key_Left)
    assert len(player.moves) == 3
    await person.click("Take back")
    await person.click("Hint")
    await until(lambda: (said := person.all("The coach says")) and said[0].toPlainText() != "Looking…")
    await person.click("Hint")
    await person.sees("Think about the")
    kept = await mind.coach.library.open(await mind.coach.library.unfinished())
    assert [each.uci() for each in kept.game.mainline_moves()] == player.moves == ["e2e4", player.moves[1]]
    await person.click("Resign")
    await person.click("Resign it")
    await person.sees("Black won by resignation.")


@pytest.mark.slow
async def test_an_unfinished_game_of_chess960_resumes_with_its_clocks(person, mind, qtbot, stockfish):
    from mindloft.coach.library import Kept
    from mindloft.coach.match import Match, Terms

    match = Match.begin(chess.Board.from_chess960_pos(0), Terms(False, 400, 0, [125.0, 300.0]))
    match.play(chess.Move.from_uci("e2e4"))
    await mind.coach.library.save(Kept("g", match.game, match.terms))
    await person.click("Chess")
    await person.sees("2:05")
    view = Player(person, qtbot).view
    assert (view.board, view.board.chess960, view.white_below) == (match.board, True, False)


@pytest.mark.slow
async def test_promotion_in_a_variation_can_be_cancelled_and_has_four_choices(player, person):
    await player.paste('[FEN "7k/P7/8/8/8/8/6P1/K7 w - - 0 1"]\n\n1. Kb2 Kg7 *')
    player.key(Qt.Key.Key_Up)
    before = (await person.find("Moves")).toPlainText()
    player.click("a7", "a8")
    assert sorted(each.symbol() for each in player.view._choices().values()) == ["B", "N", "Q", "R"]
    player.click("e4")
    assert (player.moves, player.view.promoting, (await person.find("Moves")).toPlainText()) == (
        [],
        None,
        before,
    )
    player.click("a7", "a8", "a7")
    assert player.moves == ["a7a8n"]
    await person.sees("a8=N)")


@pytest.mark.slow
async def test_a_review_leads_to_trying_a_mistake_again(player, person):
    await player.paste(GAME)
    await person.click("Review the game")
    await person.click("I am Black")
    await person.click("3... Nf6, blunder")
    await person.sees("After Nf6, Qxf7# is checkmate.")
    await until(lambda: len(person.all("Try again")) == 1)
    await person.click("Try again")
    player.click("a7", "a6")
    await person.sees("Not that. Try again.")
    player.click("g7", "g6")
    await person.sees("Solved.")
    await person.click("Remember my mistakes")
    await person.sees("Allowing mate (1)")


@pytest.mark.slow
async def test_a_puzzle_is_practised(player, person, mind, tmp_path):
    (path := tmp_path / "p.csv").write_text(
        "x,r3k3/7p/8/3N4/8/8/5PPP/6K1 b - - 0 1,h7h6 d5c7 e8d7 c7a8,900,1,1,1,fork"
    )
    await mind.coach.prefer(puzzles=str(path))
    await person.click("Practise")
    await person.click("Start a puzzle")
    await person.sees("White to play. Rated 900.")
    player.click("d5", "c7")
    await until(lambda: len(player.moves) == 3)
    player.click("c7", "a8")
    await person.sees("Nc7+ forks the king on e8 and the rook on a8.")


@pytest.mark.slow
async def test_the_editor_refuses_an_impossible_position(player, person):
    await person.choose("Start from", "A position of mine")
    await person.click("Start the game")
    await person.click("Empty")
    await person.sees("White has no king")
    for piece, square in (("White king", "a1"), ("Black king", "h8"), ("White rook", "c2")):
        await person.click(piece)
        next(each for each in person.all("Chess board") if each.editing).touched.emit(
            chess.parse_square(square), True
        )
    await person.click("Use this position")
    await person.sees("Your move")
    assert player.view.board.fen() == "7k/8/8/8/8/8/2R5/K7 w - - 0 1"


@pytest.mark.slow
async def test_ten_thousand_games_are_listed_and_found(player, person, tmp_path):
    (path := tmp_path / "big.pgn").write_text(
        "\n".join(GAME.replace("Ann", f"Player{n}x") for n in range(10_000))
    )
    await person.click("Games")
    await person.window.open_page("Chess").games.add_file(path)
    await person.sees("10,000 games")
    await person.type("Find a game", "player777x", enter=False)
    (await person.find("Games list")).selectRow(0)
    await person.click("Open the game")
    await person.sees("Player777x")


@pytest.mark.slow
async def test_a_chat_gets_a_playable_board_checked_words_and_pointing(person, scripted, qtbot, stockfish):
    scripted.script = ["1) Nice: the best move is Nc7+.\n2) Nc7+ pins the rook."]
    await person.send("Best move? r3k3/8/8/3N4/8/8/5PPP/6K1 w - - 0 1")
    assert person.replies()[0].startswith("Nice: the best move is Nc7+. Nc7+ forks the king on e8")
    player, reply = Player(person, qtbot), person.all("Reply")[0]
    reply.find("a8")
    place = QPointF(reply.cursorRect().center())
    hover = QMouseEvent(
        QEvent.Type.MouseMove,
        place,
        place,
        Qt.MouseButton.NoButton,
        Qt.MouseButton.NoButton,
        Qt.KeyboardModifier.NoModifier,
    )
    QApplication.sendEvent(reply.viewport(), hover)
    assert player.view._pointed.square == chess.A8
    player.click("h2", "h3")
    await person.click("Explain")
    await person.sees("h3 is a blunder. Better was Nc7+")


@pytest.mark.slow
async def test_a_line_is_tried_on_the_page_and_the_game_stays_as_it_is(player, person, encoders):
    await player.paste("1. e4 e5 2. Nf3 Nc6")
    await person.sees("Depth")
    await person.type("Ask the coach", "what about bb5")
    await person.sees("For the game, and not this line")
    await person.type("Ask the coach", "then he plays nf6")
    await until(lambda: player.moves[-2:] == ["f1b5", "g8f6"])
    assert "Bb5" not in (await person.find("Moves")).toPlainText()
    await person.click("Back to the game")
    assert len(player.moves) == 4


@pytest.mark.slow
async def test_a_new_game_needs_no_resignation(player, person, mind):
    await person.click("Start the game")
    await person.sees("Your move")
    player.click("e2", "e4")
    await until(lambda: len(player.moves) == 2)
    await person.click("New game")
    await person.click("Start the game")
    await until(lambda: not player.moves)
    await person.click("Games")
    await person.sees("2 games")
    assert [game.result for game in await mind.coach.library.listed()] == ["*", "*"]


@pytest.mark.slow
async def test_practice_and_lessons_need_no_file(player, person, mind):
    await person.click("Practise")
    await person.click("Start a puzzle")
    await person.sees("to play. Rated")
    await person.click("Hint")
    await until(lambda: "Your rating is 9" in person.text())
    await person.click("Lessons")
    await person.choose("Lesson", "The Caro-Kann Defence")
    await person.click("Move forward")
    await person.click("Move forward")
    assert player.moves == ["e2e4", "c7c6"]
