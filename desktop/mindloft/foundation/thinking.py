"""Separating a model's reasoning from its reply, however the pieces are cut."""

from typing import Literal

from mindloft.core.events import Emit, Reasoning, Retracted, Text
from mindloft.foundation.profiles import Marks, known_marks

_USUAL = Marks()


class ThinkingSplitter:
    """Feed it raw output; it emits Text and Reasoning.

    ``opened`` says whether the prompt ended inside a thinking block. None means that we cannot know, as with
    a server: then a closing tag at the start of a line, outside code, retracts what came before it.
    ``marks`` are that block's. One that the model opens itself may have any family's.
    """

    def __init__(self, emit: Emit, opened: bool | None, marks: Marks = _USUAL) -> None:
        self._marks = marks
        self._emit = emit
        self._state: Literal["start", "reasoning", "unsure", "reply"] = "reasoning" if opened else "start"
        self._unsure = opened is None
        self._held = ""
        self.text = ""

    def feed(self, piece: str) -> None:
        self._held += piece
        while self._advance():
            pass

    def finish(self) -> str:
        """Flush what was held back in case it began a tag, and return the whole visible text."""
        self._release(len(self._held))
        return self.text

    def _advance(self) -> bool:
        """Release what is certain, and return whether the state changed."""
        if self._state == "reply":
            self._release(len(self._held))
            return False
        if self._state == "start":
            start = self._held.lstrip()
            if marks := next((marks for marks in known_marks() if start.startswith(marks.open)), None):
                self._state, self._marks, self._held = "reasoning", marks, start.removeprefix(marks.open)
            elif any(marks.open.startswith(start) for marks in known_marks()):
                return False
            else:
                self._state = "unsure" if self._unsure else "reply"
            return True
        tag = self._marks.close if self._state == "reasoning" else f"\n{self._marks.close}"
        position = self._held.find(tag)
        if position < 0:
            partial = next((n for n in range(len(tag) - 1, 0, -1) if self._held.endswith(tag[:n])), 0)
            self._release(len(self._held) - partial)
            return False
        self._release(position)
        if self._state == "reasoning" or self.text.count("```") % 2 == 0:
            self._held = self._held.removeprefix(tag)
            if self.text:
                self.text = ""
                self._emit(Retracted())
        self._state = "reply"
        return True

    def _release(self, length: int) -> None:
        piece, self._held = self._held[:length], self._held[length:]
        if piece and self._state == "reasoning":
            self._emit(Reasoning(piece))
        elif piece:
            self.text += piece
            self._emit(Text(piece))
