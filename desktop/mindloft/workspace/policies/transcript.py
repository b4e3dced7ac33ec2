"""The conversation as the guided policy shows it: messages, calls and results, and little of the prose."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from mindloft.chats.records import Message
from mindloft.core.calls import Invocation, Schema, ToolCall
from mindloft.core.text import shorten
from mindloft.core.thought import Entry, Section, Segment
from mindloft.core.widgets import FormWidget
from mindloft.foundation import notation
from mindloft.workspace.answers.research import LOOK_UP
from mindloft.workspace.policies.opening import NEW_CONVERSATION, RESULT_LABEL
from mindloft.workspace.working_memory.excerpts import excerpt

REPLY, THEN = "reply", "then"
_PAST_MESSAGE, _PAST_RESULT, _PAST_CALL, _PROSE = 400, 280, 300, 200
_FRESH_RESULT = 900


class Transcript:
    """It only grows, so that the model reads each token once."""

    def __init__(self, functions: Mapping[str, Schema]) -> None:
        self._functions = functions
        self._entries: list[Entry] = []
        self._upcoming = [Segment(Section.INSTRUCTIONS, NEW_CONVERSATION, "prompt:guided")]

    @property
    def entries(self) -> tuple[Entry, ...]:
        *before, last = self._upcoming
        return (
            *self._entries,
            Entry("user", (*before, Segment(last.section, last.text.rstrip(), last.source))),
        )

    def add_past(self, messages: Sequence[Message]) -> None:
        for question, reply in pairwise(messages):
            if (question.role, reply.role) == ("user", "assistant"):
                self.add_message(shorten(question.text, _PAST_MESSAGE), question.id)
                self._add_reply(question, reply)

    def add_message(
        self, text: str, message_id: str, before: Sequence[Segment] = (), after: Sequence[Segment] = ()
    ) -> None:
        self._upcoming += [
            *before,
            Segment(Section.MESSAGE, f"User: {text}", f"message:{message_id}"),
            *after,
        ]

    def add_calls(self, written: str, reply_id: str) -> None:
        self._entries = [
            *self.entries,
            Entry.of("assistant", Section.ACTIONS, written, f"message:{reply_id}"),
        ]
        self._upcoming = []

    def add_result(self, call: ToolCall, question: str, reply_id: str) -> None:
        self._add_outcome(_outcome(call, excerpt(call.result, question, _FRESH_RESULT)), reply_id)

    def _add_reply(self, question: Message, reply: Message) -> None:
        calls = [Invocation(call.tool, call.arguments) for call in reply.calls]
        outcomes = [_outcome(call, shorten(call.result, _PAST_RESULT)) for call in reply.calls]
        prose = shorten(reply.text, _PROSE)
        if reply.route == "documents" and not any(call.receipt for call in reply.calls):
            calls = calls or [Invocation(LOOK_UP, {"question": shorten(question.text, _PAST_CALL)})]
            outcomes = [prose]
        for form in (widget for widget in reply.widgets if isinstance(widget, FormWidget)):
            calls.append(Invocation(form.tool, form.values))
            outcomes.append(f"You asked: {shorten(reply.text.rpartition(chr(10))[2], _PROSE)}")
        lines = [notation.write(call, self._functions.get(call.tool, {})) for call in calls]
        self.add_calls("\n".join(shorten(line, _PAST_CALL) for line in lines) or f"{REPLY}()", reply.id)
        for outcome in outcomes or [f"You said: {prose}"]:
            self._add_outcome(outcome, reply.id)

    def _add_outcome(self, text: str, reply_id: str) -> None:
        """On one line, so that no result can pass for a message of the user's."""
        line = f"{RESULT_LABEL}{' '.join(text.split())}\n"
        self._upcoming.append(Segment(Section.ACTIONS, line, f"message:{reply_id}"))


def _outcome(call: ToolCall, result: str) -> str:
    return result if call.status == "done" else f"Not done. {result}"
