"""A game's moves as a tree that can be clicked."""

import re
from html import escape

import chess
import chess.pgn
from PySide6.QtCore import QPoint, Qt, QUrl, Signal
from PySide6.QtWidgets import QSizePolicy, QTextBrowser

from mindloft.coach.review import Review
from mindloft.core.text import shorten
from mindloft.ui.chess.bench import Bench
from mindloft.ui.kit.controls import show_menu
from mindloft.ui.kit.theme import GRID, theme

_MARKS = {1: "!", 2: "?", 3: "!!", 4: "??", 5: "!?", 6: "?!"}
_GRADES = {"inaccuracy": ("?!", "code_name"), "mistake": ("?", "code_number"), "blunder": ("??", "danger")}


class MovesView(QTextBrowser):
    edited = Signal()

    def __init__(self, bench: Bench, *, editable: bool = False) -> None:
        super().__init__()
        self.setAccessibleName("Moves")
        self.setOpenLinks(False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMinimumHeight(GRID * 12)
        policy = QSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        policy.setVerticalStretch(1)
        self.setSizePolicy(policy)
        self.setPlaceholderText("No moves yet")
        self._bench = bench
        self._nodes: list[chess.pgn.ChildNode] = []
        self._written: dict[chess.pgn.ChildNode, tuple[str, str]] = {}
        self.review: Review | None = None
        self.anchorClicked.connect(self._open)
        self.setContextMenuPolicy(
            Qt.ContextMenuPolicy.CustomContextMenu if editable else Qt.ContextMenuPolicy.NoContextMenu
        )
        self.customContextMenuRequested.connect(self._offer)
        bench.went.connect(self.refresh)
        theme().changed.connect(self.refresh)

    def refresh(self) -> None:
        game, place = self._bench.node.game(), self.verticalScrollBar().value()
        if self._nodes and self._nodes[0].parent is not game:
            self._written = {}
        self._nodes = []
        html = self._line(game.variations[0], game.board(), 0) if game.variations else ""
        self.setHtml(f"<div style='line-height: 130%'>{html}</div>")
        self.verticalScrollBar().setValue(place)
        if self._bench.node in self._nodes:
            self.scrollToAnchor(str(max(self._nodes.index(self._bench.node) - 16, 0)))

    def _line(self, node: chess.pgn.ChildNode | None, board: chess.Board, depth: int) -> str:
        """Each move's alternatives follow it in brackets."""
        parts, numbered, ply, muted = [], True, 0, theme().colours["muted"]
        board = board.copy(stack=False)
        while node:
            if node not in self._written:
                self._written[node] = (
                    f"{board.fullmove_number}{'.' if board.turn else '…'}",
                    board.san(node.move),
                )
            number, san = self._written[node]
            judged = (
                self.review.moves[ply] if self.review and not depth and ply < len(self.review.moves) else None
            )
            lead = f"<span style='color: {muted}'>{number}</span>&nbsp;" * (numbered or board.turn)
            parts.append(
                lead
                + self._move(
                    node, san, judged.grade if judged and judged.move == node.move.uci() else "", depth
                )
            )
            comment = shorten(re.sub(r"\[%[^\[\]]*\]", "", " ".join(node.comments)), 120)
            parts += [f"<span style='color: {muted}'>{escape(comment)}</span>"] * bool(comment)
            others = node.parent.variations[1:] if node.parent.variations[0] is node else []
            parts += [f"({self._line(each, board, depth + 1)})" for each in others]
            board.push(node.move)
            node, numbered, ply = node.next(), bool(others or comment), ply + 1
        return " ".join(parts)

    def _move(self, node: chess.pgn.ChildNode, san: str, grade: str, depth: int) -> str:
        colours, key = theme().colours, len(self._nodes)
        mark, name = _GRADES.get(grade, ("".join(_MARKS.get(each, "") for each in sorted(node.nags)), "text"))
        self._nodes.append(node)
        style = f"color: {colours[name]}; font-weight: {400 if depth else 600}; text-decoration: none;"
        if node is self._bench.node:
            style += f"background: {colours['accent']}; color: {colours['on_accent']}"
        return f"<a name='{key}' href='{key}' style='{style}'><nobr>{san}{mark}</nobr></a>"

    def _open(self, url: QUrl) -> None:
        self._bench.go(self._nodes[int(url.toString())])
        self._bench.setFocus()

    def _offer(self, point: QPoint) -> None:
        if key := self.anchorAt(point):
            node = self._nodes[int(key)]
            entries = [
                ("Make this the main line", "arrow-up", lambda: self._promote(node)),
                ("Delete from here", "trash", lambda: self._delete(node)),
            ]
            show_menu(self, entries, self.viewport().mapToGlobal(point))

    def _promote(self, node: chess.pgn.ChildNode) -> None:
        step: chess.pgn.GameNode = node
        while step.parent:
            step.parent.promote_to_main(step)
            step = step.parent
        self.edited.emit()
        self._bench.go(node)

    def _delete(self, node: chess.pgn.ChildNode) -> None:
        node.parent.remove_variation(node)
        self.edited.emit()
        self._bench.go(node.parent)
