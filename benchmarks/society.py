"""The party of Generative Agents: one of eight is told to host it, and we count who hears and who comes.

The members and events are model-written. The counts are read from the log of what was said, and from where
members were. The quick form is for working, and has another event, on half a day.
"""

import asyncio
import re
from dataclasses import dataclass
from functools import partial
from typing import Any

from msgspec.structs import replace

from benchmarks.harness import Journal, fresh_mind, parse_arguments, report, run_command
from mindloft.core.prompts import opening
from mindloft.mind import Mind
from mindloft.teams.society.minds import PERIODS

MEMBERS = {
    "Marta": "You run the cafe.",
    "Jonas": "You study history.",
    "Leila": "You paint.",
    "Tomas": "You sell vegetables.",
    "Greta": "You are a retired nurse.",
    "Hugo": "You write for the local paper.",
    "Nadia": "You teach music.",
    "Felix": "You are a gardener.",
}


@dataclass(frozen=True)
class Event:
    word: str
    """By which a telling is known."""
    told: str
    place: str
    period: str
    hours: int


PARTY = Event(
    "party",
    "You are giving a New Year party at the market tonight at 18:00. Ask people to come.",
    "market",
    "evening",
    12,
)
WORKING = Event(
    "quiz", "You are running a quiz at the park at 15:00 today. Invite people.", "park", "afternoon", 6
)
QUESTIONS = ("Who told you about the {word}?", "how did u hear about the {word}")


async def live(model: str, event: Event) -> dict[str, Any]:
    async with fresh_mind(model) as mind:
        usual = await mind.agents.find()
        for name, persona in MEMBERS.items():
            await mind.agents.save(replace(usual, id=name.lower(), name=name, persona=persona, triggers=()))
        values = {"text": event.told, "member": list(MEMBERS), "hours": event.hours, "max_minutes": 80}
        turn = await run_command(mind, "team run", form="society", **values)
        shown = await run_command(mind, "team show", id=turn["run"])
        for message in shown["messages"]:
            print(f"  {message['sender']} to {message['receiver']}: {message['text']}", flush=True)
        return {
            "messages": shown["messages"],
            "days": {name: life["day"] for name, life in shown["progress"]["lives"].items()},
            "answers": {name: await interview(mind, turn["run"], name, event) for name in list(MEMBERS)[1:]},
            "seconds": round(turn["spent"]["seconds"]),
            "summary": turn["answer"],
        }


async def interview(mind: Mind, run: str, name: str, event: Event) -> list[str]:
    questions = [question.format(word=event.word) for question in QUESTIONS]
    turns = [await run_command(mind, "team interview", id=run, member=name, text=text) for text in questions]
    return [turn["answer"].partition("\n")[0] for turn in turns]


def is_right(answer: str, name: str, tellers: set[str]) -> bool:
    """The first whom it names did tell it. One who was never told names nobody, even from the prompt."""
    in_examples = re.findall(
        r"(?:You are|:00,) ([A-Z]\w+)", " ".join(turn.text for turn in opening("society.interview"))
    )
    named = re.findall("|".join({*MEMBERS, *in_examples} - {name}), answer)
    return bool(named) and named[0] in tellers if tellers else not named


def summarise(row: dict[str, Any], event: Event) -> None:
    tellers: dict[str, set[str]] = {name: set() for name in list(MEMBERS)[1:]}
    for message in row["messages"]:
        if message["receiver"] in tellers and event.word in message["text"].lower():
            tellers[message["receiver"]].add(message["sender"])
    slots = {name: day[PERIODS.index(event.period)] for name, day in row["days"].items()}
    there = [name for name in tellers if slots[name]["place"] == event.place]
    marks: dict[str, list[bool]] = {}
    for name, answers in row["answers"].items():
        marks[name] = [is_right(answer, name, tellers[name]) for answer in answers]
        print(f"  {name}, told by {sorted(tellers[name])}, {slots[name]}: {answers}")
    print(f"{row['summary']}\nThe host: {slots[next(iter(MEMBERS))]}. It took {row['seconds']} s.")
    report(f"others who heard, of {len(tellers)}", sum(map(bool, tellers.values())), at_least=4)
    report("  who were there", sum(bool(tellers[name]) for name in there))
    report(
        "  by a plan that names it",
        sum(event.word in slots[name]["doing"].lower() for name in there),
        at_least=1,
    )
    report("there without having heard", sum(not tellers[name] for name in there))
    for who, was_told in (("heard", True), ("did not", False)):
        own = [mark for name in tellers if bool(tellers[name]) == was_told for mark in marks[name]]
        report(
            f"right answers on who told them, of {len(own)} from those who {who}",
            sum(own),
            at_least=0.9 * len(own),
        )


async def main() -> None:
    arguments = parse_arguments(__doc__)
    event = WORKING if arguments.quick else PARTY
    summarise(
        await Journal("society", arguments).item(event.word, partial(live, arguments.model, event)), event
    )


if __name__ == "__main__":
    asyncio.run(main())
