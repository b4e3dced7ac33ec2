"""What the guided and the native policy share: turning a model's calls into intents, and when to stop."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from mindloft.core.calls import Invocation, Schema
from mindloft.core.events import Notice
from mindloft.core.schemas import required
from mindloft.core.tools import Tool
from mindloft.foundation.notation import RESULT
from mindloft.memory.words import content_words, words
from mindloft.specialists.toolbox import Toolbox
from mindloft.workspace.answers.reports import Reporter, Unmet
from mindloft.workspace.calls import Action, Intent
from mindloft.workspace.policies.restraint import NAMING, listed_words, restrained
from mindloft.workspace.policies.undoing import UNDO, undoing
from mindloft.workspace.routing.offers import Offer
from mindloft.workspace.routing.shortcuts import opens_with_remember
from mindloft.workspace.situation import Situation
from mindloft.workspace.verify.arguments import COMPOSED, Evidence, without_inventions
from mindloft.workspace.verify.figures import figures_in, is_guessed
from mindloft.workspace.verify.times import is_made_up, time_objection

CANNOT = "cannot"
NO_ARGUMENTS: Schema = {"type": "object", "properties": {}}
_MOST_FAILURES = 2
_ASKED_TO_REMEMBER = 0.6
_NEEDING_NO_WORDS = {
    "text": ("set_reminder", "set_alarm", "set_timer"),
    "title": ("add_event",),
    "about": ("move_reminder", "cancel_reminder", "find_event"),
    "length": ("find_free_time",),
    "when": ("find_free_time",),
}
_PLACED_IN_TIME = ("set_reminder", "set_alarm", "set_timer", "add_event")
"""If one of these asks when, a second try could only make a time up."""
_COPIED = ("path", "url", "items", "list")
"""The arguments of built-in tools that must come from the conversation. A model may reword the others."""


def taking(*names: str) -> Schema:
    return {
        "type": "object",
        "properties": {name: {"type": "string"} for name in names},
        "required": [*names],
    }


def failures(taken: Sequence[Action]) -> list[Action]:
    """Those of the last round."""
    return [action for action in taken if action.round == taken[-1].round and not action.succeeded]


@dataclass
class Choices:
    """One turn's."""

    situation: Situation
    offer: Offer
    toolbox: Toolbox
    reporter: Reporter
    most_calls: int
    unmet: Unmet = field(default_factory=Unmet)

    @property
    def tools(self) -> dict[str, Tool]:
        return {tool.name: tool for tool in [*self.offer.tools, self.reporter.research.tool]}

    def must_stop(self, taken: Sequence[Action]) -> bool:
        """Whether the user has to be heard before anything more is tried."""
        if len(taken) >= self.most_calls:
            self.situation.turn.emit(Notice(f"Stopped at the limit of {self.most_calls} calls in a turn."))
            return True
        statuses = [action.call.status for action in taken]
        waiting = self.unmet.incomplete or any(map(_asks_the_user, taken))
        return bool(waiting) or "declined" in statuses or statuses.count("failed") >= _MOST_FAILURES

    def seems_unfinished(self, taken: Sequence[Action]) -> bool:
        """A failure may be made good, and a message with several requests has had only one."""
        handled = len(taken) + len(self.unmet.impossible)
        reading = self.situation.reading
        has_more = reading.has_several and reading.label != "follow_up" and handled < 2
        never_worked = {action.call.tool for action in taken} - {a.call.tool for a in taken if a.succeeded}
        return bool(failures(taken) or never_worked) or has_more

    def guesses_figures(self, call: Invocation, taken: Sequence[Action]) -> bool:
        """A computed card must not rest on an amount of the user's that nobody has read."""
        situation, previous = self.situation, self.situation.previous
        about_data = situation.reading.label == "documents" or (previous and previous.route == "documents")
        expression = call.arguments.get("expression", RESULT)
        if call.tool != "calculator" or expression == RESULT or not about_data:
            return False
        if situation.reading.label == "calculator" and figures_in(situation.text):  # The user gave the sum.
            return False
        return is_guessed(str(expression), self._known(taken))

    def _known(self, taken: Sequence[Action]) -> str:
        situation = self.situation
        said = [situation.text, *(action.result.text[:50_000] for action in taken if action.succeeded)]
        for message in situation.recent:
            said += [message.text, *(f"{past.arguments} {past.result}" for past in message.calls)]
        return "\n".join(said)

    async def intents(
        self, calls: Sequence[Invocation], taken: Sequence[Action], shown: str = ""
    ) -> list[Intent]:
        """``shown`` is whatever the model saw besides the conversation. A call is never made twice."""
        made, intents = [action.invocation for action in taken if not action.was_objected_to], []
        undone: list[Intent] = []
        known = f"{self._known(taken)}\n{shown}"
        for call in calls:
            if call in made or _changes_nothing(call):
                continue
            made.append(call)
            if call.tool == CANNOT:
                self.unmet.impossible.append(str(call.arguments.get("what", "")))
            elif call.tool == UNDO:
                undone = await undoing(self.situation, self.toolbox)
                self.unmet.nothing_to_undo = not undone
            elif intent := self._grounded(self.tools[call.tool], call, taken, known):
                intents += self._with_its_time_checked(intent, calls, taken, known)
        if not self.situation.reading.has_several:  # What cannot be done is not put on the list instead.
            refused = content_words(" ".join(self.unmet.impossible))
            del self.unmet.impossible[1:]  # A small model goes on to list what else it cannot do.
            intents = [intent for intent in intents if not refused & listed_words(intent)]
        intents = restrained(intents, self.situation, taken, after_undo=bool(undone))
        return _changes_first([*undone, *intents])[: self.most_calls - len(taken)]

    def _grounded(self, tool: Tool, call: Invocation, taken: Sequence[Action], known: str) -> Intent | None:
        """A required argument that is empty, or was made up, is asked for."""
        evidence = Evidence(known)
        # An error lists what there is. A second try must not settle for one of those that nobody spoke of.
        retried = any(not action.succeeded and action.call.tool == tool.name for action in taken)
        if retried and not all(
            evidence.supports(call.arguments[n], {}) for n in NAMING if n in call.arguments
        ):
            return None
        given = {
            name: value for name, value in call.arguments.items() if value != "" or _may_be_empty(tool, name)
        }
        if retried and not set(figures_in(str(given.get("when", "")))) <= {"0", *figures_in(known)}:
            del given["when"]  # Nor may it make up a time in place of one that could not be read.
        if not set(words(str(given.get("place", "")))) <= set(words(known)) and tool.group == "reminders":
            del given["place"]
        built_in = not tool.group.startswith("source:")
        free = [
            name for name, value in given.items() if value == RESULT or (built_in and name not in _COPIED)
        ]
        arguments, _ = without_inventions(
            tool.parameters, given, evidence, [*free, *tool.composed, *COMPOSED]
        )
        grounded = Invocation(tool.name, arguments)
        if any(name not in arguments for name in required(tool.parameters)):
            self.unmet.incomplete = Intent(tool, grounded)
            return None
        return Intent(tool, grounded, approved=self._asked_to_remember(grounded))

    def _with_its_time_checked(
        self, intent: Intent, calls: Sequence[Invocation], taken: Sequence[Action], known: str
    ) -> list[Intent]:
        """A time that leaves out some of the user's words gets one more try, and then the user is asked."""
        tool, arguments = intent.tool, intent.call.arguments
        if tool.group != "reminders" or not tool.rules.changes or not arguments.keys() & {"when", "about"}:
            return [intent]
        made = [*calls, *(action.invocation for action in taken if action.succeeded)]
        objection = time_objection(intent.call, made, self.situation.asked, known)
        if objection and not any(action.was_objected_to for action in taken):
            return [replace(intent, objection=objection)]
        if "when" not in arguments or not (objection or is_made_up(str(arguments["when"]), known)):
            return [intent]
        without = Invocation(tool.name, {name: value for name, value in arguments.items() if name != "when"})
        if "when" not in required(tool.parameters):
            return [replace(intent, call=without)]
        self.unmet.incomplete = Intent(tool, without)
        return []

    def _asked_to_remember(self, call: Invocation) -> bool:
        """The user's own request is their consent, if what is kept cannot have come from outside text."""
        situation = self.situation
        if call.tool not in ("remember", "correct_memory") or situation.request.superior:
            return False
        kept = str(call.arguments.get("fact") or call.arguments.get("new"))
        if situation.read_outside and not content_words(kept) <= content_words(situation.text):
            return False
        if situation.is_users_own and opens_with_remember(situation.text):
            return True
        correcting = call.tool == "correct_memory" and situation.previous
        just_told = correcting and situation.recent[-1].route == "remember"
        requests = 2 if situation.reading.has_several else 1  # They share the odds between them.
        return bool(just_told) or situation.reading.share("remember") * requests > _ASKED_TO_REMEMBER


def _asks_the_user(action: Action) -> bool:
    is_question = (
        action.call.tool in _PLACED_IN_TIME and not action.succeeded and action.call.result.endswith("?")
    )
    return bool(action.choices) or is_question


def _may_be_empty(tool: Tool, argument: str) -> bool:
    """An alarm needs no name, and free time no length."""
    return argument == "content" or tool.name in _NEEDING_NO_WORDS.get(argument, ())


def _changes_nothing(call: Invocation) -> bool:
    return call.tool == "correct_memory" and call.arguments.get("old") == call.arguments.get("new")


def _changes_first(intents: list[Intent]) -> list[Intent]:
    """A reminder that was chosen together with a look-up owes nothing to what that reads, so need not ask."""
    if any(RESULT in intent.call.arguments.values() for intent in intents):
        return intents
    personal = [intent for intent in intents if intent.tool.rules.personal]
    reads_outside = any(intent.tool.rules.outside for intent in intents)
    return (
        [*personal, *(intent for intent in intents if intent not in personal)] if reads_outside else intents
    )
