"""Prompt learning: draw up changes from some examples, and try each on the others."""

import math
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from msgspec.structs import replace

from mindloft.agents.agent import Agent
from mindloft.chats.records import new_id
from mindloft.core.errors import InputError
from mindloft.core.meter import Meter
from mindloft.core.prompts import prompt
from mindloft.core.text import shorten
from mindloft.foundation.encoders.encoders import Encoders
from mindloft.foundation.encoders.profiles import DEFAULT_EMBEDDER
from mindloft.foundation.scheduler import Caller, Scheduler
from mindloft.learning.examples import Example, Examples, demonstrate
from mindloft.learning.lessons import Lesson, Lessons
from mindloft.learning.trials import Trial, hold_out, labels_of, wins
from mindloft.memory.words import STOP_WORDS, words

FEWEST_EXAMPLES = 6
NEAREST = 4
_HELD_OUT = 1 / 3
_MOST_SHOWN, _TELLING_WORDS = 5, 4


def glossary(examples: Sequence[Example]) -> str:
    """For each label, the words that its messages use and the others' do not."""
    uses: dict[str, Counter[str]] = defaultdict(Counter)
    for each in examples:
        uses[each.wanted].update(sorted({w for w in words(each.asked) if w.isalpha()} - STOP_WORDS))
    labels = Counter(word for counts in uses.values() for word in counts)

    def telling(counts: Counter[str]) -> list[str]:
        return sorted(counts, key=lambda w: -counts[w] * math.log(len(uses) / labels[w]))[:_TELLING_WORDS]

    lines = [f"- {label}: {', '.join(telling(counts))}" for label, counts in sorted(uses.items())]
    return "\n".join(
        ["Reply with one of these alone. Each is followed by words that are typical of it.", *lines]
    )


@dataclass(frozen=True)
class Tutor:
    examples: Examples
    lessons: Lessons
    scheduler: Scheduler
    encoders: Encoders

    async def improve(self, agent: Agent, caller: Caller) -> Lesson:
        """The best change is kept as proposed if it beat the agent as it is, and otherwise as lost."""
        everything = await self.examples.of(agent.id)
        answered = [each for each in everything if each.wanted]
        taught, held = hold_out(answered, _HELD_OUT, lambda each: each.asked)
        if len(answered) < FEWEST_EXAMPLES or not held:
            raise InputError(
                f"{agent.name} needs {FEWEST_EXAMPLES} different examples with a wanted reply, and has "
                f"{len({each.asked for each in answered})}. Give a "
                f"thumb up, or a thumb down with a correction."
            )
        await self.encoders.provide(DEFAULT_EMBEDDER, caller.emit)
        trial = Trial(self.scheduler, caller, labels_of([each.wanted for each in answered]))
        hidden = {each.asked for each in held}
        seen = [each for each in everything if each.asked not in hidden]
        rule = glossary(taught) if trial.labels else await self._rule(seen, caller)
        nearest = await self.lessons.nearest(agent.id)
        base = Lesson(new_id(), agent.id, time.time(), "", nearest, (), len(held), "lost")
        tries = {"As it is": base}
        if fresh := rule and rule not in agent.persona:
            tries["New instructions"] = replace(base, instructions=rule)
        if not nearest:
            tries["Similar examples"] = replace(base, nearest=NEAREST)
        if fresh and not nearest:
            tries["Both"] = replace(base, instructions=rule, nearest=NEAREST)
        scores = await self._score(trial, agent, tries, taught, held)
        best = max(scores, key=lambda name: scores[name])
        won = wins(scores[best], scores["As it is"])
        lesson = replace(tries[best], scores=tuple(scores.items()), state="proposed" if won else "lost")
        await self.lessons.save(lesson)
        return lesson

    async def _score(
        self, trial: Trial, agent: Agent, tries: dict[str, Lesson], taught: list[Example], held: list[Example]
    ) -> dict[str, float]:
        meter = Meter(trial.caller.emit, f"Trying {len(tries)} prompts on {len(held)} held-out examples")
        scores: dict[str, list[float]] = defaultdict(list)
        for name, lesson in tries.items():
            for each in held:
                meter.update(sum(map(len, scores.values())) / (len(tries) * len(held)))
                similar = await self.examples.nearest(taught, each.asked, lesson.nearest)
                shown = demonstrate(similar, sorting=bool(trial.labels))
                reply = await trial.reply(lesson.taught(agent), each.asked, each.wanted, shown)
                scores[name].append(trial.score(reply, each.wanted))
        return {name: round(fmean(each), 3) for name, each in scores.items()}

    async def _rule(self, examples: Sequence[Example], caller: Caller) -> str:
        """Corrections say the most, so they are chosen first."""
        chosen = sorted(examples, key=lambda each: bool(each.wanted and each.unwanted))[-_MOST_SHOWN:]
        listed = "\n\n".join(
            f"Message: {shorten(each.asked, 200)}"
            + f"\nNot wanted: {shorten(each.unwanted, 200)}" * bool(each.unwanted)
            + f"\nWanted: {shorten(each.wanted, 300)}" * bool(each.wanted)
            for each in chosen
        )
        return await self.scheduler.write(
            caller, f"{listed}\n\n{prompt('learning.rule')}", 90, r"[A-Z][^\n]{10,400}"
        )
