"""The Practise tab: puzzles, and the positions in which the user once went wrong."""

import asyncio
import re
import time
from collections.abc import Callable, Collection, Coroutine
from functools import partial
from typing import Any

import chess
import chess.pgn
from PySide6.QtWidgets import QWidget

from mindloft.coach.explaining.motifs import ORDER
from mindloft.coach.explaining.pieces import side
from mindloft.coach.explaining.standing import as_sentence, verdict
from mindloft.coach.hints import hints
from mindloft.coach.library import Mistake
from mindloft.coach.lines import FAULTS
from mindloft.coach.puzzles import Puzzle, read_puzzles, spell_fault
from mindloft.coach.reading.positions import parse_fen
from mindloft.coach.talk.discussion import Answer
from mindloft.core.errors import InputError
from mindloft.core.text import plural
from mindloft.ui.chess.bench import Bench
from mindloft.ui.chess.parts import ChessParts
from mindloft.ui.chess.remarks import Remarks
from mindloft.ui.kit import dialogs
from mindloft.ui.kit.controls import Choice, button, column, fill, frame, label, row
from mindloft.ui.kit.fields import check_box
from mindloft.ui.kit.panels import section
from mindloft.ui.kit.tasks import Refresher, launch, watch

REPLY_S = 0.4
_RATINGS = {"Any level": (0, 9999), "Easy": (0, 1200), "Medium": (1200, 1800), "Hard": (1800, 9999)}
_NO_HABITS = "Review your games, and the kinds of mistake that you repeat appear here."


class PractiseTab(QWidget):
    def __init__(self, parts: ChessParts) -> None:
        super().__init__()
        self._coach = parts.coach
        self._puzzle: Puzzle | None = None
        self._noted = False
        """Whether this exercise's result has been recorded. The first slip or hint decides it."""
        self._solution: list[chess.Move] = []
        self._mistake: Mistake | None = None
        self._at: chess.pgn.GameNode | None = None
        """Where a move is wanted, if one is."""
        self._hints_given = 0
        self._next: Callable[[], Coroutine[Any, Any, None]] = self._next_puzzle
        self._bench = Bench(parts, self._players)
        self._bench.moved.connect(lambda move: self._run(self._judge(move)))
        self._remarks, self._status = (
            Remarks(parts, self._bench, questions=False),
            label(kind="heading", wrap=True),
        )
        controls = row(
            button("Hint", self._give_hint), button("Next", lambda: self._run(self._next()), "primary")
        )
        self._exercise = frame("", column(self._status, controls, self._remarks))
        self._exercise.hide()
        self._theme, self._level = Choice("Theme", lambda _: None), Choice("Level", lambda _: None)
        self._theme.offer(
            [
                ("Any theme", ""),
                *((re.sub("(?=[A-Z])", " ", each).capitalize(), each) for each in ("mate", *ORDER)),
            ],
            "",
        )
        self._level.offer([(each, each) for each in _RATINGS], None)
        for choice in (self._theme, self._level):
            choice.setMinimumContentsLength(8)
        starting = row(
            button("Puzzle file…", lambda: self._run(self._choose_file())),
            button("Start a puzzle", lambda: self._run(self._next_puzzle())),
        )
        self._consent = check_box("Remember my mistakes", checked=parts.coach.preferences.remember_mistakes)
        self._consent.clicked.connect(lambda on: self._run(self._set_consent(on)))
        self._habits, self._rating = column(gap=0.25), label(kind="strong", wrap=True)
        puzzles = section(
            "Puzzles",
            self._rating,
            row(self._theme, self._level),
            starting,
            about="Those that you miss come back. For more, get the free file from database.lichess.org.",
        )
        self.setLayout(
            self._bench.beside(self._exercise, puzzles, section("Your mistakes", self._consent, self._habits))
        )
        self.setFocusProxy(self._bench)
        refresh = Refresher(self._show_habits, self._bench.banner.show_error)
        watch(self, parts.coach.library.changed, refresh)
        refresh()
        self._run(self._show_rating())

    def try_again(self, mistake: Mistake) -> None:
        board = parse_fen(mistake.fen, chess960=mistake.chess960)
        self._next, self._puzzle = partial(self._drill, ""), None
        self._pose(
            board,
            [],
            mistake,
            f"{board.san(board.parse_uci(mistake.move))} was played here. Find a better move.",
        )

    def _run(self, work: Coroutine[Any, Any, object]) -> None:
        launch(work, self._bench.banner.show_error)

    def _players(self) -> Collection[chess.Color]:
        return (self._bench.node.turn(),) if self._bench.node is self._at else ()

    def _pose(
        self, board: chess.Board, solution: list[chess.Move], mistake: Mistake | None, words: str
    ) -> None:
        self._solution, self._mistake, self._hints_given = solution, mistake, 0
        self._noted = False
        self._at = chess.pgn.Game.from_board(board).end()
        self._bench.go(self._at, board.turn)
        self._status.setText(words)
        self._remarks.clear()
        self._exercise.show()

    async def _judge(self, move: chess.Move) -> None:
        node, board = self._bench.node, self._bench.board.copy()
        solution, mistake, self._at = self._solution, self._mistake, None
        self._bench.go(tried := node.add_variation(move))
        right = (
            board.gives_checkmate(move)
            or move in solution[:1]
            or bool(mistake and move.uci() == mistake.best)
        )
        if right and solution[2:] and not board.gives_checkmate(move):
            self._status.setText("Right. Keep going.")
            await asyncio.sleep(REPLY_S)
            if solution is self._solution:
                self._solution, self._hints_given, self._at = (
                    solution[2:],
                    0,
                    tried.add_variation(solution[1]),
                )
                self._remarks.clear()
                self._bench.go(self._at)
            return
        told = await self._coach.explain(board, move)
        if solution is not self._solution:
            return
        if right or (mistake and move.uci() != mistake.move and told.grade not in FAULTS):
            self._status.setText("Solved.")
            await self._note(solved=True)
            await self._conclude(tried, Answer(board, told.sentences, told))
            return
        node.remove_variation(tried)
        self._at = node
        self._bench.go(node)
        self._status.setText("Not that. Try again.")
        left = as_sentence(f"after {board.san(move)}, {verdict(told.line, board.turn)}")
        ending = [] if any(verdict(told.line, board.turn) in said for said in told.refutation) else [left]
        self._remarks.say(board, [*told.refutation, *ending, "There is something better."])
        await self._note(solved=False)

    async def _note(self, *, solved: bool) -> None:
        if self._noted:
            return
        self._noted = True
        if self._mistake:
            await self._coach.library.note_tried(self._mistake, solved=solved)
        elif self._puzzle:
            await self._coach.note_puzzle(self._puzzle, solved=solved)
            await self._show_rating()

    async def _show_rating(self) -> None:
        due = sum(card.due <= time.time() for card in await self._coach.cards.all())
        waiting = f", with {plural(due, 'puzzle')} to try again" if due else ""
        self._rating.setText(f"Your rating is {self._coach.preferences.puzzle_rating}{waiting}.")

    async def _conclude(self, last: chess.pgn.GameNode, answer: Answer) -> None:
        """A puzzle is explained from its first move."""
        if not self._mistake and (first := list(last.game().mainline())[1]) is not last:
            told = await self._coach.explain(board := first.parent.board(), first.move)
            answer = Answer(board, told.sentences, told)
        self._remarks.present(lambda: asyncio.sleep(0, answer))

    def _give_hint(self) -> None:
        async def give(board: chess.Board) -> Answer:
            steps = hints(await self._coach.explain(board, next(iter(self._solution), None)))
            words, arrows = steps[min(self._hints_given, len(steps) - 1)]
            self._hints_given += 1
            await self._note(solved=False)
            self._bench.view.show_arrows(arrows)
            return Answer(board, (words,))

        if at := self._at:
            self._bench.go(at)
            self._remarks.present(lambda: give(at.board()), waiting="Looking…")

    async def _choose_file(self) -> None:
        if path := await dialogs.choose_file(
            self, "Open puzzles", "Lichess puzzles (*.csv *.zst);;All files (*)"
        ):
            await asyncio.to_thread(read_puzzles, path)
            await self._coach.prefer(puzzles=str(path))
            await self._next_puzzle()

    async def _next_puzzle(self) -> None:
        theme, (low, high) = self._theme.currentData(), _RATINGS[self._level.currentData()]

        def fits(puzzle: Puzzle) -> bool:
            return low <= puzzle.rating < high and theme in ("", *puzzle.themes)

        board, solution = (puzzle := await self._coach.next_puzzle(fits)).set_up()
        self._next, self._puzzle = self._next_puzzle, puzzle
        self._pose(board, solution, None, f"{side(board.turn)} to play. Rated {puzzle.rating}.")

    async def _drill(self, kind: str) -> None:
        found = [each for each in await self._coach.library.mistakes() if kind in ("", each.kind)]
        last = self._mistake
        found.sort(key=lambda each: last is not None and each.fen == last.fen)
        if not found:
            raise InputError("There are no more of your mistakes on record.")
        self.try_again(found[0])
        self._next = partial(self._drill, kind)

    async def _set_consent(self, on: bool) -> None:
        if on or await dialogs.confirm(
            self, "Forget your mistakes?", "Your games and their reviews stay.", "Forget them"
        ):
            await self._coach.allow_remembering(on)
        self._consent.setChecked(self._coach.preferences.remember_mistakes)

    async def _show_habits(self) -> None:
        def habit(kind: str, count: int) -> QWidget:
            drill = button("Practise this", lambda: self._run(self._drill(kind)), "quiet")
            drill.setAccessibleName(f"Practise this: {spell_fault(kind)}")
            return frame("", row(label(f"{spell_fault(kind)} ({count})", wrap=True), drill, grow=0))

        fill(
            self._habits,
            [habit(*each) for each in (await self._coach.habits())[:6]]
            or [label(_NO_HABITS, "muted", wrap=True)],
        )
