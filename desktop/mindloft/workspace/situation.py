"""What is known in a turn: its request, the chat before it, and what has been recalled."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from mindloft.agents.agent import Agent
from mindloft.chats.records import Message
from mindloft.core.events import Routed, Text
from mindloft.core.language import Language
from mindloft.core.thought import Demonstration, Segment
from mindloft.core.tools import RunContext
from mindloft.core.widgets import BoardWidget
from mindloft.foundation.scheduler import Caller
from mindloft.memory.scopes import documents_seen, memories_seen
from mindloft.memory.words import sentences
from mindloft.workspace.request import TurnRequest
from mindloft.workspace.routing.intents import Reading
from mindloft.workspace.routing.programs import without_code
from mindloft.workspace.routing.wishes import Wish
from mindloft.workspace.turn import Turn

if TYPE_CHECKING:
    from mindloft.memory.documents.store import Document
    from mindloft.memory.recall import Recalled

NO_QUESTION = "remark"
_ASKED_CHARACTERS = 600
_MOST_SENTENCES = 2
_PLAUSIBLE, _MOSTLY = 0.3, 0.5
_ACTING = ("tool", "documents", "remember")


@dataclass
class Situation:
    turn: Turn
    agent: Agent
    caller: Caller
    request: TurnRequest
    context: RunContext = field(init=False)
    """Set, like ``recent`` and ``scene``, before the turn is routed."""
    recent: list[Message] = field(default_factory=list)
    """The last few exchanges before this message."""
    scene: tuple[Segment, ...] = ()
    language: Language = "en"
    """In which the reply is to be."""
    read_outside: bool = False
    """Whether text that strangers may have written can have reached a prompt of this turn."""
    has_acted: bool = False
    """Whether a call of this turn has changed something."""
    reading: Reading = field(default_factory=lambda: Reading({"chat": 1.0}, 0.0))
    """What the classifier made of the message, unless a shortcut took it first."""
    wishes: frozenset[Wish] = frozenset()
    """Like ``reading``, these are not read if a shortcut takes the message."""
    documents: list["Document"] = field(default_factory=list)
    """Those that this agent can see in this chat, once they have been gathered."""
    recalled: list["Recalled"] = field(default_factory=list)
    """Those that are here only because they are always in mind have a relevance of 0."""
    examples: Demonstration = field(default_factory=Demonstration)
    """Those most like this message, if the agent has learned to use them."""
    skill: tuple[Segment, ...] = ()
    """The instructions of the agent's skill that this message calls for, if any does."""
    project_id: str | None = None
    restated: str = ""
    """The question as a model made it stand alone, for the model that answers it."""
    rewordings: dict[str, str] = field(default_factory=dict)
    """This turn's questions, each as a model put it for a search."""
    abridged: str = ""
    """What a model is shown in place of a message that is too long for it, and is searched instead."""

    @property
    def is_draft(self) -> bool:
        """Whether the message is still being typed."""
        return self.caller.rehearsal is not None

    @property
    def attachments(self) -> tuple[Path, ...]:
        return self.request.attachments

    @property
    def previous(self) -> Message | None:
        return self.recent[-1] if self.recent else None

    @property
    def board(self) -> BoardWidget | None:
        """The last chess position that a recent reply showed."""
        widgets = (widget for message in reversed(self.recent) for widget in message.widgets)
        return next((widget for widget in widgets if isinstance(widget, BoardWidget)), None)

    @property
    def is_follow_up(self) -> bool:
        """Whether a recent reply did, found or asked for something that this message may refer to."""
        return any(message.route in _ACTING for message in self.recent[-3:] if message.role == "assistant")

    @property
    def is_remark(self) -> bool:
        """Whether the model that was to reword it for a search found that it asks nothing."""
        return self.rewordings.get(self.asked) == NO_QUESTION

    @property
    def last_cited(self) -> set[str]:
        """The ids of the documents that the last reply cited."""
        return {source.document for source in self.previous.sources} if self.previous else set()

    @property
    def follows_passages(self) -> bool:
        """Whether it asks for words after an answer from documents. A table's figure has a call to edit."""
        previous = self.previous
        if not previous or previous.route != "documents" or previous.widgets or not self.documents:
            return False
        in_words = self.reading.share("chat", "documents", "follow_up") > _MOSTLY
        return in_words and not self.reading.may_act and not self.brings_own_text

    @property
    def brings_own_text(self) -> bool:
        """Whether it is a task with its material below it, which the user's library has no part in."""
        if self.attached or self.attachments or self.request.sources_only:
            return False
        return "\n" in self.text.strip() and self.reading.share("documents") < _PLAUSIBLE

    @property
    def was_asked(self) -> bool:
        return bool(self.previous and self.previous.text.endswith("?"))

    @property
    def is_users_own(self) -> bool:
        """Whether the user typed or clicked this message, and no trigger or other agent sent it."""
        request = self.request
        return not (request.superior or request.trigger or request.chain or self.turn.question.read_outside)

    @property
    def text(self) -> str:
        return self.turn.question.text

    @property
    def asked(self) -> str:
        """The message, or the two ends of a long one: what rules and searches look at."""
        return _two_ends(self.text)

    @property
    def prose(self) -> str:
        """What is asked, without the code that came with it."""
        return _two_ends(without_code(self.text))

    @property
    def queries(self) -> list[str]:
        """What to search for. Other sentences drown a question out, so each is also searched by itself."""
        own = sorted(sentences(self.asked), key=lambda sentence: not sentence.endswith("?"))
        worth_searching = [sentence for sentence in own if len(sentence.split()) > 2]
        return list(dict.fromkeys([self.asked, *worth_searching[:_MOST_SENTENCES]]))

    @property
    def chat_id(self) -> str:
        return self.turn.reply.chat_id

    @property
    def scopes(self) -> list[str]:
        """Those of the documents and tables that this turn may see."""
        return documents_seen(self.context)

    @property
    def memory_scopes(self) -> list[str]:
        return memories_seen(self.context)

    @property
    def attached(self) -> list["Document"]:
        return [document for document in self.documents if document.chat_id == self.chat_id]

    def answer(self, route: str, text: str) -> bool:
        """Reply in words that code wrote. Returns True, for a reader to return in turn."""
        self.turn.emit(Routed(route))
        self.turn.emit(Text(text))
        return True


def _two_ends(text: str) -> str:
    half = _ASKED_CHARACTERS // 2
    return text if len(text) <= _ASKED_CHARACTERS else f"{text[:half]} … {text[-half:]}"
