"""What a turn leaves in memory: an episode, and lasting facts, each as far as the user has agreed."""

import re
from dataclasses import dataclass

from msgspec.structs import replace

from mindloft.agents.agent import Agent
from mindloft.chats.records import Message
from mindloft.core.text import shorten
from mindloft.foundation.scheduler import Caller, Question, Scheduler
from mindloft.memory.memories import Memories, draft
from mindloft.memory.scopes import of_agent
from mindloft.workspace.working_memory.notes import personal_statements

_CLAUSE = re.compile(
    r"(?:,? (?:and|but|though|so)|[;,]|\s[-–—]) (?=(?:I|my|we|this morning|today|yesterday)\b)", re.IGNORECASE
)
_OPENER = re.compile(
    r"^((hi|hello|hey|oh|well|ok|okay|also|anyway|by the way|btw|fyi|actually)[,!:]? )+", re.IGNORECASE
)
_PASSING = re.compile(
    r"\b(today|tonight|this (morning|afternoon|evening)|yesterday|last night|right now|just now"
    r"|at the moment)\b"
    r"|^i(?:'d| would)? (need|want|wonder|think|see|mean|meant|guess|like (to|you))\b",
    re.IGNORECASE,
)
_HABIT = re.compile(
    r"i (really |much )?(prefer|love|hate|dislike|always|never|usually)\b(?!.*\b(this|that|it|you|your)\b)",
    re.IGNORECASE,
)
_MOST_CANDIDATES = 3
_WILL_IT_LAST = Question(
    "Each message is something a person says. Is it a lasting fact about them, such as a taste, a habit, "
    "their "
    "health, family or work, or is it passing, such as one meal, one event, a mood or a remark?",
    ("lasting", "passing"),
    (
        ("I can't stand horror films", "lasting"),
        ("I made pasta for lunch", "passing"),
        ("I'm left-handed", "lasting"),
        ("I'm a bit bored", "passing"),
        ("My train was late", "passing"),
        ("I have a twin brother", "lasting"),
    ),
)


@dataclass(frozen=True)
class Proposer:
    memories: Memories
    scheduler: Scheduler

    async def keep_episode(self, question: Message, reply: Message, agent: Agent) -> None:
        """The exchange in its own words. A model's summary could put words in the user's mouth."""
        text = f"User: {shorten(question.text, 400)}\n{agent.name}: {shorten(reply.text, 600)}"
        episode = draft(text, "episode", of_agent(agent.id), question.created_at, f"message:{reply.id}")
        await self.memories.add(replace(episode, chat_id=reply.chat_id))

    async def propose(self, question: Message, agent: Agent, caller: Caller) -> None:
        """Rules find the user's statements about themselves, and the model judges the doubtful ones."""
        for statement in candidates(question.text):
            fact = draft(statement, "user", at=question.created_at, source=f"message:{question.id}")
            sure = fact.topic or _HABIT.match(statement)
            if sure or await self.scheduler.choose(caller, _WILL_IT_LAST, statement) == "lasting":
                await self.memories.add(
                    fact
                    if agent.remembering == "always"
                    else replace(fact, proposed=True, chat_id=question.chat_id)
                )


def candidates(message: str) -> list[str]:
    clauses = [
        clause
        for each in personal_statements(message.replace("’", "'"))
        for clause in _CLAUSE.split(_OPENER.sub("", each))
    ]
    return [
        clause
        for clause in clauses
        if 2 <= len(clause.split()) <= 40 and personal_statements(clause) and not _PASSING.search(clause)
    ][:_MOST_CANDIDATES]
