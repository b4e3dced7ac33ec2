"""The Chess page: five tabs, and the coach's settings."""

from functools import partial

from PySide6.QtWidgets import QStackedWidget, QWidget

from mindloft.coach.library import Mistake
from mindloft.coach.match import Match
from mindloft.coach.reading.positions import require_legal
from mindloft.core.events import Emit
from mindloft.ui.chess.analysing import AnalyseTab
from mindloft.ui.chess.games import GamesTab
from mindloft.ui.chess.lessons import LessonsTab
from mindloft.ui.chess.parts import ChessParts
from mindloft.ui.chess.playing import PlayTab
from mindloft.ui.chess.practising import PractiseTab
from mindloft.ui.kit import dialogs
from mindloft.ui.kit.controls import Action, column, frame, icon_button, label, row, show_menu
from mindloft.ui.kit.panels import Activity, Tabs
from mindloft.ui.kit.tasks import launch

_SWITCHES = {
    "sounds": "Sounds",
    "coordinates": "Letters and numbers on the board",
    "comments": "Comment as I play",
}


class ChessPage(QWidget):
    def __init__(self, parts: ChessParts) -> None:
        super().__init__()
        self._coach = parts.coach
        self._activity, self._stack = Activity(), QStackedWidget()
        self.play = PlayTab(parts, partial(self._open, review=True))
        self.games = GamesTab(parts.coach, self._open)
        self.analyse = AnalyseTab(parts, self._try_again, self._open_file)
        self.practise = PractiseTab(parts)
        tabs = {
            "Play": self.play,
            "Analyse": self.analyse,
            "Games": self.games,
            "Practise": self.practise,
            "Lessons": LessonsTab(parts),
        }
        self._bar = Tabs(tabs, lambda name: self._show(tabs[name]))
        self._names: dict[QWidget, str] = {tab: name for name, tab in tabs.items()}
        for tab in tabs.values():
            self._stack.addWidget(tab)
        self._more = icon_button("sliders-horizontal", "Chess settings", self._offer_settings)
        header = frame(
            "header", row(label("Chess", "heading"), *self._bar.buttons, None, self._more, pad=(2, 1))
        )
        layout = column(header, row(self._activity, pad=(2, 0)), self._stack, gap=0)
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self._show(self.play)
        if not parts.coach.engine.path:
            self._activity.banner.show_note(
                "Chess needs Stockfish, a free chess program (an engine).",
                {"Get it": self._fetch, "Choose its file…": self._choose_engine},
            )

    def _show(self, shown: QWidget) -> None:
        self._stack.setCurrentWidget(shown)
        self.setFocusProxy(shown)
        shown.setFocus()
        self._bar.mark(self._names[shown])

    def _open(self, game_id: str, *, review: bool = False) -> None:
        async def run() -> None:
            kept = await self._coach.library.open(game_id)
            require_legal(kept.game.board())
            if kept.terms and kept.game.headers["Result"] == "*":
                self._show(self.play)
                self.play.resume(game_id, Match(kept.game, kept.terms))
                return
            self._show(self.analyse)
            self.analyse.open(kept)
            if review and not kept.review:
                self.analyse.review.start()

        launch(run(), self.games.activity.banner.show_error)

    def _open_file(self) -> None:
        self._show(self.games)
        self.games.open_file()

    def _try_again(self, mistake: Mistake) -> None:
        self._show(self.practise)
        self.practise.try_again(mistake)

    def _offer_settings(self) -> None:
        chosen = self._coach.preferences

        def switch(words: str, on: bool, **change: object) -> tuple[str, str, Action]:
            return (
                words,
                "check-square" if on else "square",
                lambda: launch(self._coach.prefer(**change), self._activity.banner.show_error),
            )

        beginner = chosen.skill == "beginner"
        show_menu(
            self._more,
            [
                *(
                    switch(words, getattr(chosen, key), **{key: not getattr(chosen, key)})
                    for key, words in _SWITCHES.items()
                ),
                switch("Explain for a beginner", beginner, skill="club" if beginner else "beginner"),
                None,
                ("Choose the engine's file…", "cpu", self._choose_engine),
                ("Choose a folder of endgame tablebases…", "folder-open", self._choose_tablebases),
            ],
        )

    def _fetch(self) -> None:
        async def fetch(emit: Emit) -> str:
            await self._coach.provide(emit)
            return "Stockfish is ready."

        self._activity.start("Getting Stockfish", fetch)

    def _choose_engine(self) -> None:
        async def choose() -> None:
            if path := await dialogs.choose_file(self, "Choose a chess engine", "All files (*)"):
                self._activity.banner.show_note(f"The engine is now {await self._coach.use_engine(path)}.")

        launch(choose(), self._activity.banner.show_error)

    def _choose_tablebases(self) -> None:
        async def choose() -> None:
            for folder in await dialogs.choose_paths(self, "Choose a folder of tablebases", folder=True):
                await self._coach.use_tablebases(folder)
                self._activity.banner.show_note(f"Endings are now looked up in {folder.name}.")

        launch(choose(), self._activity.banner.show_error)
