"""Separating a model's reasoning from its reply, however the pieces are cut."""

from typing import Literal

from mindloft.core.events import Emit, Reasoning, Retracted, Text

OPEN = "<think>"
CLOSE = "</think>"
_LATE_CLOSE = "\n" + CLOSE


class ThinkingSplitter:
    """Feed it raw output; it emits Text and Reasoning.

    ``opened`` says whether the prompt ended inside a thinking block. None means that we cannot know, as with
    a server: then a closing tag at the start of a line, outside code, retracts what came before it.
    """

    def __init__(self, emit: Emit, opened: bool | None) -> None:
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
            if start.startswith(OPEN):
                self._state, self._held = "reasoning", start.removeprefix(OPEN)
            elif OPEN.startswith(start):
                return False
            else:
                self._state = "unsure" if self._unsure else "reply"
            return True
        tag = CLOSE if self._state == "reasoning" else _LATE_CLOSE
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
