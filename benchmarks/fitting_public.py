"""Public rows under routing's labels: those that may be fitted on, and those kept for measuring."""

import json
import random
import re
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

from mindloft.workspace.routing.intents import ends
from mindloft.workspace.routing.signs import read_signs

_MOST_OF_AN_INTENT = 70
_FITTED_DIALOGUES = 800

# An intent takes the label of the first prefix that it starts with. One that has none is too noisy to map.
_TOPV2 = {
    "reminders": ("alarm", "reminder", "timer"),
    "web": ("weather", "event", "navigation"),
    "cannot": ("music", "messaging"),
}
_HWU64 = {
    "reminders": ("alarm_",),
    "calendar": ("calendar_query", "calendar_remove"),
    "todo": ("lists_createoradd",),
    "calculator": ("qa_maths",),
    "dates": ("datetime_",),
    "web": ("weather_", "news_", "transport_traffic", "qa_stock", "qa_currency", "recommendation_events"),
    "cannot": (
        "audio_volume_up", "audio_volume_down", "iot_", "play_music", "play_radio", "play_podcasts",
        "play_audiobook", "music_settings", "email_sendemail", "email_addcontact", "social_",
        "takeaway_order", "transport_taxi", "transport_ticket", "email_query/",
    ),
    "chat": ("qa_factoid", "qa_definition", "cooking_recipe", "general_joke", "general_praise"),
    "follow_up": ("general_explain", "general_repeat", "general_confirmation"),
}  # fmt: skip
_XSID = {
    "reminders": ("alarm", "reminder"),
    "web": ("weather", "SearchScreeningEvent"),
    "cannot": ("PlayMusic", "AddToPlaylist", "BookRestaurant"),
}
_SMCALFLOW_PROGRAMS = {
    "calendar_query": ("Yield size", "Yield FindEventWrapper", "Yield Event ", "Yield FindNumNextEvent"),
    "calendar_add": ("Yield CreateCommitEvent",),
    "calendar_change": ("Yield DeleteCommitEvent", "Yield UpdateCommitEvent"),
    "cannot": ("Yield EventAttendance",),
    "follow_up": ("Yield Execute ReviseConstraint",),
    "chat": ("GenericPleasantry", "PleasantryAnythingElseCombined"),
}
_ONLY_READS = re.compile(
    r"^(alarm|reminder|timer) \[IN:GET_|^(alarm|calendar)_query|^general_|^(alarm|reminder)/show"
)
_WAKE_WORD = re.compile(r"\W*\b(?:olly|alexa|pda|siri)\b[,:]?", re.IGNORECASE)


class Row(NamedTuple):
    label: str
    text: str
    language: str = "en"
    acts: bool | None = None
    """Whether it asks for something to be done or changed. None where that depends on the turns before."""


def acts_by_label(label: str) -> bool | None:
    if label in ("reminders", "calendar", "todo", "files", "remember", "cannot"):
        return True
    return None if label in ("follow_up", "yes", "no", "image", "speak", "agents", "code") else False


def as_read(message: str) -> str:
    return ends(read_signs(message).to_classify)


def _lines(path: Path) -> list[Any]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def _labelled(
    mapping: dict[str, tuple[str, ...]], pairs: list[tuple[str, str]], most: int | None = None
) -> list[Row]:
    """``pairs`` are of an intent and a text. ``most`` rows are drawn from each intent."""
    by_intent = defaultdict(list)
    for intent, text in pairs:
        labels = [label for label, prefixes in mapping.items() if intent.startswith(prefixes)]
        if labels and text != "null":
            acts = False if _ONLY_READS.search(intent) else acts_by_label(labels[0])
            by_intent[intent].append(Row(labels[0], as_read(text), acts=acts))
    drawn = []
    for rows in by_intent.values():
        drawn += random.Random(0).sample(rows, min(len(rows), most or len(rows)))
    return drawn


def _topv2(path: Path) -> list[tuple[str, str]]:
    return [(f"{line['domain']} {line['parse'].split()[0]}", line["text"]) for line in _lines(path)]


def _hwu64(data: Path, *, held: bool) -> list[tuple[str, str]]:
    """Every tenth line is held out."""
    lines = enumerate(_lines(data / "hwu64" / "train.jsonl"), 1)
    kept = [line for number, line in lines if (number % 10 == 0) == held]
    return [(f"{line['intent']}/", _WAKE_WORD.sub("", line["text"])) for line in kept]


def _dialogues(data: Path) -> list[Any]:
    return _lines(data / "smcalflow" / "dialogues.jsonl")[:_FITTED_DIALOGUES]


def _smcalflow(data: Path) -> list[Row]:
    pairs = []
    for dialogue in _dialogues(data):
        for number, turn in enumerate(dialogue):
            program = " ".join(re.findall(r"\w+", turn["program"])[:3])
            label = next(
                (name for name, starts in _SMCALFLOW_PROGRAMS.items() if program.startswith(starts)), ""
            )
            if label == "calendar_change" and number > 0 and "refer" in turn["program"]:
                label = "follow_up"
            if label == "calendar_add" and "remind" in turn["user"].lower():
                continue  # It has no reminders, and makes an event of one.
            if label == "chat" and "thank" not in turn["user"].lower():
                continue  # The other pleasantries are mostly a bare yes or no.
            pairs.append((label, turn["user"]))
    labels: dict[str, tuple[str, ...]] = {
        label: (label,) for label in ("calendar", "cannot", "follow_up", "chat")
    }
    return _labelled(labels, list(dict.fromkeys(pairs)), 250)


def rows_to_fit(data: Path) -> list[Row]:
    return [
        *_labelled(_TOPV2, _topv2(data / "topv2" / "train.jsonl"), 2 * _MOST_OF_AN_INTENT),
        *_labelled(_HWU64, _hwu64(data, held=False), _MOST_OF_AN_INTENT),
        *_smcalflow(data),
    ]


def sentences_to_fit(data: Path) -> list[Row]:
    """What a calendar's assistant says: its confirmations are claims, and its questions are not."""
    kinds = {"claim": ("I've ", "I have "), "other": ("Is this", "How", "Does ", "Let me know", "Could you")}
    replies = [turn["agent"] for dialogue in _dialogues(data) for turn in dialogue]
    openings = [(" ".join(reply.split()[:3]), reply) for reply in dict.fromkeys(replies)]
    return _labelled(kinds, openings, 8)


def rows_to_measure(data: Path) -> dict[str, list[Row]]:
    xsid = [(line["intent"], line["text"]) for line in _lines(data / "xsid" / "valid.jsonl")]
    return {
        "topv2": _labelled(_TOPV2, _topv2(data / "topv2" / "validation.jsonl")),
        "hwu64": _labelled(_HWU64, _hwu64(data, held=True)),
        "xsid": _labelled(_XSID, xsid),
    }


def requests_for_no_tool(data: Path) -> dict[str, list[Row]]:
    """The even-numbered open requests, which leaves the others unseen, and 40 word problems."""
    requests = _lines(data / "open-requests" / "self-instruct.jsonl")[1::2]
    problems = _lines(data / "gsm8k" / "problems.jsonl")[199:239]
    return {
        "open-requests": [Row("chat", as_read(line["text"])) for line in requests],
        "gsm8k": [Row("chat", as_read(line["question"])) for line in problems],
    }


def ordinary_sentences(data: Path) -> list[str]:
    """From answers to questions, in which nothing is done. For measuring only."""
    turns = [turn for line in _lines(data / "mtrag" / "tasks.jsonl") for turn in line["turns"]]
    answers = "\n".join(turn["text"] for turn in turns if turn["speaker"] == "agent")
    return list(dict.fromkeys(re.split(r"(?<=[.?!])\s+|\n+", answers)))[:2000]
