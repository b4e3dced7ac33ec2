"""Which functions a small model may write next. It is apt to use whatever the grammar leaves it."""

from collections.abc import Sequence

from mindloft.chats.records import Message
from mindloft.core.tools import Tool
from mindloft.times.notation import find_all
from mindloft.workspace.answers.research import LOOK_UP
from mindloft.workspace.calls import Action
from mindloft.workspace.policies.choosing import CANNOT, Choices, failures
from mindloft.workspace.policies.transcript import REPLY, THEN
from mindloft.workspace.policies.undoing import UNDO
from mindloft.workspace.routing.labels import family_of
from mindloft.workspace.situation import Situation
from mindloft.workspace.verify.figures import figures_in
from mindloft.workspace.working_memory.state import Note

CALCULATOR = "calculator"
_MAY_WANT_WORDS = ("chat", "code", "follow_up", "yes", "no", "web", "speak")
_ANSWERED_BY_A_LIST = ("reminders", "todo", "calendar")
_UNLIKELY, _PLAUSIBLE, _LIKELY = 0.02, 0.15, 0.6


def allowed(choices: Choices, notes: Sequence[Note], taken: Sequence[Action]) -> set[str]:
    """Only what the message, the turns before it or the state points to."""
    situation, offer = choices.situation, choices.offer
    if offer.only_files_answer:
        has_figures = taken or situation.recent or figures_in(situation.text)
        names = {LOOK_UP, CALCULATOR} if has_figures else {LOOK_UP}
    else:
        names = {tool.name for tool in _tools(choices, notes, taken)}
        if _may_be_about_documents(situation):
            names.add(LOOK_UP)
        if offer.may_change and not taken and _has_changed_something(situation.recent):
            names.add(UNDO)
        if not failures(taken) and _may_be_impossible(situation):
            names.add(CANNOT)
    if offer.may_change or situation.reading.label not in _ANSWERED_BY_A_LIST or not names:
        names.add(THEN)
    if taken or _may_want_words(choices, can_look_up=LOOK_UP in names):
        names.add(REPLY)
    return names


def _tools(choices: Choices, notes: Sequence[Note], taken: Sequence[Action]) -> list[Tool]:
    """A change that failed may be tried again, but no other may be made in its place."""
    offer = choices.offer
    # A time that was left out may show that the tool itself was the wrong one.
    failed = {action.call.tool for action in failures(taken) if not action.was_objected_to}
    families = offer.possible | {note.group for note in notes if note.group != "memory"}
    tools = [*offer.others, *(tool for tool in offer.everyday if family_of(tool) in families)]
    if any(tool.rules.changes for tool in tools if tool.name in failed):
        if any(map(_moved_to_no_time, failures(taken))):
            failed.add("rename_reminder")
        return [tool for tool in tools if tool.name in failed or not tool.rules.changes]
    return [tool for tool in tools if offer.permits(tool)]


def _moved_to_no_time(action: Action) -> bool:
    """Then what the user corrected may have been the reminder's words."""
    when = str(action.call.arguments.get("when", ""))
    has_time = any(map(str.isdigit, when)) or bool(find_all(when))
    return action.call.tool == "move_reminder" and not has_time


def _has_changed_something(messages: Sequence[Message]) -> bool:
    return any(call.undo for message in messages for call in message.calls)


def _may_be_about_documents(situation: Situation) -> bool:
    reading = situation.reading
    after_documents = any(message.route == "documents" for message in situation.recent[-4:])
    likely = after_documents or reading.share("documents") > _UNLIKELY or reading.may_have_several
    return bool(situation.documents) and likely


def _may_be_impossible(situation: Situation) -> bool:
    """Left this way out, a model takes it whenever it is unsure how to make a change."""
    reading = situation.reading
    if reading.share("web", "image") > _LIKELY:
        return True
    if not reading.may_act and reading.label != "cannot":
        return False
    follows_a_look = situation.previous and not _has_changed_something(situation.recent[-1:])
    if follows_a_look and reading.label == "follow_up":
        return True
    return reading.share("cannot", "web") > (_UNLIKELY if reading.may_have_several else _PLAUSIBLE)


def _may_want_words(choices: Choices, *, can_look_up: bool) -> bool:
    """A plain command must not be answered in words, which is how a small model comes to pretend."""
    offer, reading = choices.offer, choices.situation.reading
    if offer.ordered:
        return False
    if not offer.may_change and reading.label in ("remember", "cannot"):
        return True
    if can_look_up and reading.share("documents") > _LIKELY:
        return False
    labels = _MAY_WANT_WORDS if can_look_up else (*_MAY_WANT_WORDS, "documents")
    return reading.share(*labels) > _UNLIKELY or (not offer.may_change and choices.situation.is_follow_up)
