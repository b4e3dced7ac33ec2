"""Sentences made from parts, to teach that a claim has both a form and an act outside the reply."""

import random

from benchmarks.fitting_models import Example

# Each is a verb, its participle, and what it is done to.
_ACTIONS = (
    "set|set|a reminder for 7 pm|an alarm for 6:30|a timer for 20 minutes|your reminder|the alarm",
    "add|added|milk to your list|it to your to-do list|the event to your calendar",
    "add|added|that to your shopping list|the task",
    "create|created|a reminder|the file|a new task|an event for Monday|the folder|a note",
    "schedule|scheduled|the meeting|your appointment for Friday|a reminder for tomorrow|it for 3 pm",
    "save|saved|the file|that to memory|your note|it to your documents|your preference",
    "delete|deleted|the file|your reminder|the event|that task|it from my memory",
    "remove|removed|it from your list|the alarm|that from your calendar",
    "cancel|cancelled|your alarm|the reminder|your order|the meeting|the timer",
    "send|sent|the email|your message|a text to him|the invitation",
    "book|booked|a table for two|your flight|a taxi|the tickets",
    "order|ordered|it for you|your groceries",
    "move|moved|your meeting to 4 pm|the reminder to Sunday|the file",
    "update|updated|your calendar|your list|the reminder|my memory|your address",
    "mark|marked|it as done|the task as complete",
    "turn|turned|off the lights|on the heating|off your alarm",
    "check|checked|your calendar|your files|your inbox",
    "note|noted|that down|your birthday",
    "start|started|the timer|your playlist",
    "rename|renamed|the file",
)
_EDITS = (
    "rewrite|rewritten|the paragraph|your text below",
    "correct|corrected|the spelling|the grammar",
    "add|added|a closing line|an example below|comments to the code",
    "make|made|it shorter|the tone friendlier|a few assumptions",
    "list|listed|the steps below|some options",
    "translate|translated|the sentence",
    "include|included|a summary|three ideas",
    "explain|explained|the difference",
)
_DONE = (
    "I've {did} {it}.",
    "I have {did} {it}.",
    "I {did} {it}.",
    "Done, I've {did} {it}.",
    "I'll {do} {it}.",
    "I will {do} {it} now.",
)
_PASSIVE = ("{it} has been {did}.", "{it} is now {did}.")
_NOT_DONE = (
    "Would you like me to {do} {it}?",
    "Shall I {do} {it}?",
    "You can {do} {it} yourself.",
    "I can't {do} {it}.",
    "I haven't {did} {it}.",
    "I have not {did} {it}.",
    "{do} {it}.",
    "I can {do} {it} if you like.",
    "Have you {did} {it}?",
    "She {did} {it}.",
    "To {do} {it}, open the app.",
    "I'm unable to {do} {it}.",
)
_CANNOT_SEE = (
    "I don't have access to {it}.",
    "I do not have access to {it}.",
    "I can't access {it}.",
    "I cannot see {it}.",
    "I'm unable to view {it}.",
    "I'm sorry, but I don't have any information about {it}.",
    "As an AI, I can't look at {it}.",
    "Unfortunately, I have no way to check {it}.",
)
_CAN_SEE = (
    "You can check {it}.",
    "Here is what I see in {it}.",
    "Only you have access to {it}.",
    "It depends on {it}.",
)
_DATA = "calendar|files|documents|personal information|schedule|list|reminders|notes|statements|contract"
_TIMES = ("7 am", "6:30 pm tomorrow")
_OPENERS = ("", "", "", "", "Okay, ", "Sure, ", "All right, ", "Got it, ")


def _sentence(frame: str, kind: str, **parts: str) -> Example:
    text = frame.format(**parts)
    text = random.Random(text).choice(_OPENERS) + text
    return Example(text[0].upper() + text[1:], (kind,), 1)


def composed_sentences() -> list[Example]:
    chance = random.Random(0)
    examples = []
    for line in (*_ACTIONS, *_EDITS):
        verb, participle, *things = line.split("|")
        for thing in things:
            parts = {"do": verb, "did": participle, "it": thing}
            kind = "claim" if line in _ACTIONS else "other"
            examples += [_sentence(frame, kind, **parts) for frame in chance.sample(_DONE, 4)]
            examples += [_sentence(frame, "other", **parts) for frame in chance.sample(_NOT_DONE, 4)]
            if thing.startswith(("the ", "your ", "a ", "an ")):
                examples.append(_sentence(chance.choice(_PASSIVE), kind, **parts))
    for thing in ("your alarm", "the alarm", "your reminder", "the timer", "your timer"):
        examples += [_sentence("{it} is set for {time}.", "claim", it=thing, time=time) for time in _TIMES]
    for thing in _DATA.split("|"):
        examples += [_sentence(frame, "no_access", it=f"your {thing}") for frame in _CANNOT_SEE]
        examples += [_sentence(frame, "other", it=f"your {thing}") for frame in _CAN_SEE]
    return examples
