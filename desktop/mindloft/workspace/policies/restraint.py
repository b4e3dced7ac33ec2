"""Changes that a model adds to those that were asked for. Some are dropped, and some asked about."""

from collections.abc import Sequence
from dataclasses import replace

from mindloft.core.calls import as_text
from mindloft.memory.words import content_words
from mindloft.workspace.calls import Action, Intent
from mindloft.workspace.routing.signs import FILE
from mindloft.workspace.situation import Situation
from mindloft.workspace.working_memory.state import mentioned

NAMING = ("about", "item")
"""The arguments that pick out one of the user's things."""
_ENDING = ("cancel_reminder", "cancel_all_reminders", "cancel_event", "remove_todo", "complete_todo")


def restrained(
    intents: Sequence[Intent], situation: Situation, taken: Sequence[Action], *, after_undo: bool
) -> list[Intent]:
    kept = [intent for intent in intents if not (_takes_back(intent, taken) or _settles(intent, taken))]
    kept = [intent for intent in kept if not _takes_a_file_for_a_list(intent, situation.asked)]
    if after_undo:  # The thing that was meant instead has to be named, or the change is only made again.
        return [intent for intent in kept if not _touches_unspoken(intent, situation.asked)]
    if not situation.reading.has_several:
        kept = [intent for intent in kept if not _contradicts(intent, kept)]
    doubted = [] if situation.reading.may_have_several else _further_kinds(kept)
    # One such call is how "the second one" looks. Several, or one from a list that the model has just read,
    # may be a model running on.
    unspoken = [intent for intent in kept if _touches_unspoken(intent, _lately_spoken(situation))]
    if len(unspoken) > 1 or taken:
        doubted += unspoken
    return [replace(intent, doubtful=intent in doubted) for intent in kept]


def listed_words(intent: Intent) -> set[str]:
    return content_words(as_text(intent.call.arguments.get("items", "")))


def _names(intent: Intent) -> list[str]:
    return [str(intent.call.arguments[name]) for name in NAMING if name in intent.call.arguments]


def _takes_back(intent: Intent, taken: Sequence[Action]) -> bool:
    """Asked whether there is more to do, a small model may cancel what it has just set, added or moved."""
    changes = [action.call.arguments for action in taken if action.call.undo]
    changed = [value for arguments in changes for value in (*arguments.values(), *arguments.get("items", ()))]
    return intent.tool.name in _ENDING and any(name in changed for name in _names(intent))


def _settles(intent: Intent, taken: Sequence[Action]) -> bool:
    """An error lists what there is. A second try may reword what it named, but not pick another."""
    failed = [action for action in taken if not action.succeeded and action.call.tool == intent.tool.name]
    sought = [str(action.call.arguments.get(name, "")) for action in failed for name in NAMING]
    names = _names(intent)
    return bool(failed and names) and not mentioned(names, content_words(" ".join(sought)))


def _contradicts(intent: Intent, chosen: Sequence[Intent]) -> bool:
    """Whether it adds, in no other words, the very task that is being removed or ticked off."""
    added = listed_words(intent) if _is_on_list(intent) else set()
    named = content_words(" ".join(name for other in chosen if _is_on_list(other) for name in _names(other)))
    return bool(added) and added <= named


def _takes_a_file_for_a_list(intent: Intent, asked: str) -> bool:
    """Whether it adds to a list whose name the message gives only as a file's."""
    name = content_words(str(intent.call.arguments.get("list", "")))
    in_prose, in_message = content_words(FILE.sub(" ", asked)), content_words(asked)
    return intent.tool.name == "add_todo" and bool(name & in_message) and not name & in_prose


def _is_on_list(intent: Intent) -> bool:
    return intent.tool.group == "todo"


def _further_kinds(intents: Sequence[Intent]) -> list[Intent]:
    """One request may set two alarms, but seldom also removes a task."""
    personal = [intent for intent in intents if intent.tool.rules.personal]
    return [intent for intent in personal if intent.tool.name != personal[0].tool.name]


def _lately_spoken(situation: Situation) -> str:
    calls = situation.previous.calls if situation.previous else ()
    return " ".join([situation.asked, *(call.result for call in calls if call.undo)])


def _touches_unspoken(intent: Intent, spoken: str) -> bool:
    names = _names(intent)
    return (
        intent.tool.rules.changes and bool(names) and not mentioned(names, content_words(spoken), least=0.01)
    )
