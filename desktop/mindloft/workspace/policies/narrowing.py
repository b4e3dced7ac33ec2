"""Which functions a small model may write next. It is apt to use whatever the grammar leaves it."""

from collections.abc import Sequence

from mindloft.core.tools import Tool
from mindloft.workspace.answers.research import LOOK_UP
from mindloft.workspace.calls import Action
from mindloft.workspace.policies.choosing import CANNOT, Choices
from mindloft.workspace.policies.transcript import REPLY, THEN
from mindloft.workspace.policies.undoing import UNDO
from mindloft.workspace.routing.labels import family_of
from mindloft.workspace.situation import Situation
from mindloft.workspace.working_memory.state import Note

CALCULATOR = "calculator"
_MAY_WANT_WORDS = ("chat", "code", "follow_up", "yes", "no", "web", "speak")
_UNLIKELY, _PLAUSIBLE = 0.02, 0.3


def allowed(choices: Choices, notes: Sequence[Note], taken: Sequence[Action]) -> set[str]:
    """Only what the message, the turns before it or the state points to."""
    situation, offer = choices.situation, choices.offer
    if offer.only_files_answer:
        names = {LOOK_UP, CALCULATOR, THEN}
    else:
        names = {THEN, *(tool.name for tool in _tools(choices, notes))}
        if _may_be_about_documents(situation):
            names.add(LOOK_UP)
        if offer.may_change and any(call.undo for message in situation.recent for call in message.calls):
            names.add(UNDO)
        if all(action.succeeded for action in taken) and _may_be_impossible(situation):
            names.add(CANNOT)
    if taken or _may_want_words(choices, can_look_up=LOOK_UP in names):
        names.add(REPLY)
    return names


def _tools(choices: Choices, notes: Sequence[Note]) -> list[Tool]:
    offer = choices.offer
    families = offer.possible | {note.group for note in notes if note.group != "memory"}
    tools = [*offer.others, *(tool for tool in offer.everyday if family_of(tool) in families)]
    return [tool for tool in tools if offer.permits(tool)]


def _may_be_about_documents(situation: Situation) -> bool:
    reading = situation.reading
    after_documents = any(message.route == "documents" for message in situation.recent[-4:])
    likely = after_documents or reading.share("documents") > _UNLIKELY or reading.may_have_several
    return bool(situation.documents) and likely


def _may_be_impossible(situation: Situation) -> bool:
    """Left this way out, a model takes it whenever it is unsure how to make a change."""
    reading = situation.reading
    if reading.label in ("web", "image"):
        return True
    if reading.label in ("follow_up", "reminders", "calendar") and reading.may_act:
        changed_lately = any(call.undo for message in situation.recent[-1:] for call in message.calls)
        if situation.previous and not changed_lately:
            return True
    least = _UNLIKELY if reading.may_have_several else _PLAUSIBLE / 2
    return reading.share("cannot") > least and (reading.may_act or reading.label == "cannot")


def _may_want_words(choices: Choices, *, can_look_up: bool) -> bool:
    """A plain command must not be answered in words, which is how a small model comes to pretend."""
    offer, reading = choices.offer, choices.situation.reading
    if offer.ordered:
        return False
    if not offer.may_change and reading.label in ("remember", "cannot"):
        return True
    labels = _MAY_WANT_WORDS if can_look_up else (*_MAY_WANT_WORDS, "documents")
    return reading.share(*labels) > _UNLIKELY or (not offer.may_change and choices.situation.is_follow_up)
