"""Catching, before it is shown, a sentence that claims what did not happen."""

import math
import re

from mindloft.coach import lessons
from mindloft.core.calls import ToolCall
from mindloft.core.events import Emit, Event, Notice, Retracted, Step, Text, ignore
from mindloft.core.language import tr
from mindloft.memory.words import content_words, sentence_spans
from mindloft.workspace.routing.labels import WORDS_ALONE
from mindloft.workspace.situation import Situation
from mindloft.workspace.verify.figures import stray_figures
from mindloft.workspace.verify.sentences import kind_of_sentence

NOTHING_DONE = "Nothing was done: I made no change. If you want one, say exactly what to set, add or change."
NOTHING_CHANGED = "I have left everything as it is."
NOT_FOUND = "I could not find that in your files, or in what I remember."
NOT_COMPUTED = "I have not worked that out from your data, so I have no figure. Ask it as a whole question."
NOT_ON_THE_BOARD = (
    "I have not checked that on the board. Name a move, or ask for the best one, the threat or the plan."
)
_LIKELY, _SURELY = 0.7, 0.85
_WARY, _HALF_TRUSTING, _TRUSTING = 1.5, -1.0, -2.5
_OPENING_SENTENCES = 3
"""A model that pretends does so at once. Past these, only figures are still held back."""
_WANTS_A_CHANGE = ("reminders", "calendar", "todo", "remember", "cannot", "follow_up")
_CHESS_NOTATION = re.compile(
    r"\b(?:[KQRBN][a-h1-8]?x?|[a-h]x)?[a-h][1-8]\b|\bO-O\b|\b[a-h][- ](?:file|pawn)\b(?<!a file)"
)
_IMITATED_CALL = re.compile(r"<.?tool_(call|response)>")


class ClaimGuard:
    """Lets a reply through a sentence at a time. From the first false one on, code's words take its place."""

    def __init__(self, situation: Situation) -> None:
        self._situation = situation
        self._earlier = [call for message in situation.recent for call in message.calls if call.undo]
        self._known = _figures_known(situation)
        self._suspicion = _suspicion(situation)
        self._emit: Emit = ignore
        self._written = ""
        self._passed = 0
        """How much of what was written has been shown."""
        self._sentences = 0
        self._instead = ""

    def wrap(self, emit: Emit) -> Emit:
        self._emit = emit
        return self._take

    def finish(self) -> str:
        """Show what is still held, or what stands in for it. Returns the reply as it was shown."""
        self._release(len(self._written))
        shown = self._written[: self._passed]
        if not self._instead:
            if self._suspicion == _WARY and shown.strip() and not shown.rstrip().endswith("?"):
                self._emit(Notice(tr("Nothing was set, saved or changed in this turn.")))
            return shown
        self._emit(Step("checked", "a sentence claimed what did not happen, and was held back", 0.0))
        ending = f"\n\n{self._instead}" if shown.strip() else self._instead
        self._emit(Text(ending))
        return shown + ending

    def _take(self, event: Event) -> None:
        if isinstance(event, Retracted):
            self._emit(Text(self._written[self._passed :]))
            self._written, self._passed, self._sentences, self._instead = "", 0, 0, ""
        if not isinstance(event, Text):
            self._emit(event)
            return
        self._written += event.text
        if self._sentences >= _OPENING_SENTENCES and self._known is None and not self._situation.board:
            self._show(len(self._written))
        elif not self._instead:
            spans = list(sentence_spans(self._written[self._passed :]))
            if len(spans) > 1:
                self._release(self._passed + spans[-2][1])

    def _release(self, until: int) -> None:
        start = self._passed
        for begin, end in sentence_spans(self._written[start:until]):
            self._instead = self._instead or self._objection(self._written[start + begin : start + end])
            if self._instead:
                return
            self._sentences += 1
            self._show(start + end)
        self._show(until)

    def _show(self, until: int) -> None:
        if until > self._passed and not self._instead:
            self._emit(Text(self._written[self._passed : until]))
            self._passed = until

    def _objection(self, sentence: str) -> str:
        if _IMITATED_CALL.search(sentence):
            return tr(NOTHING_DONE)
        if self._situation.board and _speaks_of_the_board(sentence, self._situation):
            return tr(NOT_ON_THE_BOARD)
        kind = (
            kind_of_sentence(sentence, self._suspicion) if self._sentences < _OPENING_SENTENCES else "other"
        )
        if kind == "claim" and not self._may_be_true(sentence):
            reading = self._situation.reading
            return tr(NOTHING_DONE if reading.may_act and reading.label != "no" else NOTHING_CHANGED)
        if kind == "no_access" and self._situation.documents:
            return tr(NOT_FOUND)
        so_far = self._written[: self._passed] + sentence
        return tr(NOT_COMPUTED) if self._known is not None and stray_figures(so_far, self._known) else ""

    def _may_be_true(self, sentence: str) -> bool:
        """It may speak of this turn's calls; or, after "thanks", say again what an earlier turn did."""
        situation = self._situation
        statuses, label = {call.status for call in situation.turn.reply.calls}, situation.reading.label
        if situation.has_acted or (statuses == {"done"} and label not in _WANTS_A_CHANGE):
            return True
        return label == "chat" and any(_speaks_of(sentence, call) for call in self._earlier)


def _suspicion(situation: Situation) -> float:
    """A draft or a story is full of "I have…". So how readily a claim is seen depends on what was asked."""
    reading, calls = situation.reading, situation.turn.reply.calls
    wants_change = reading.share("reminders", "calendar", "todo", "remember", "cannot") > _LIKELY
    if wants_change and not any(call.status == "done" for call in calls):
        return _WARY
    if situation.previous and any(call.undo for call in situation.previous.calls):
        return _HALF_TRUSTING if reading.label == "chat" else 0.0
    in_words = ("chat", "code", "documents") if situation.is_follow_up else set(WORDS_ALONE) - {"yes"}
    if reading.share(*in_words) > _SURELY:
        return -math.inf
    return _TRUSTING if reading.label in in_words else 0.0


def _speaks_of_the_board(sentence: str, situation: Situation) -> bool:
    """Code, documents and tools' results have names such as "h1" of their own."""
    calls = [call for call in situation.turn.reply.calls if call.tool != "look_up" or call.receipt]
    of_documents = situation.documents and situation.reading.label == "documents"
    if calls or of_documents or situation.reading.share("code") > _SURELY:
        return False
    named = lessons.named_in(sentence, of_chess=False)
    volunteered = named and named != lessons.named_in(situation.asked, of_chess=True)
    return bool(volunteered or _CHESS_NOTATION.search(sentence))


def _speaks_of(sentence: str, call: ToolCall) -> bool:
    return call.status == "done" and bool(content_words(sentence) & content_words(call.result))


def _figures_known(situation: Situation) -> str | None:
    """All that a figure may come from, where the user asks about their own data. Otherwise any will do."""
    reading, previous = situation.reading, situation.previous
    follows_data = previous and previous.route == "documents" and reading.label == "follow_up"
    if not situation.documents or not (follows_data or reading.label == "documents"):
        return None
    calls = situation.turn.reply.calls
    if any(call.tool != "look_up" or call.receipt for call in calls):
        return None
    earlier = [message.text for message in situation.recent]
    remembered = [found.memory.text for found in situation.recalled]
    return " ".join([situation.text, *earlier, *remembered, *(call.result for call in calls)])
