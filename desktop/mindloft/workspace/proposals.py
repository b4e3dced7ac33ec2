"""What a turn leaves in memory: an episode, and lasting facts, each as far as the user has agreed."""

from dataclasses import dataclass

from msgspec.structs import replace

from mindloft.agents.agent import Agent
from mindloft.chats.records import Message
from mindloft.core.prompts import opening
from mindloft.core.text import shorten
from mindloft.foundation.encoders.encoders import Encoders
from mindloft.foundation.engine import Shape
from mindloft.foundation.options import Task
from mindloft.foundation.scheduler import Assignment, Caller, Scheduler
from mindloft.memory.memories import Memories, Memory, draft
from mindloft.memory.scopes import SHARED, home_of, of_agent, of_project
from mindloft.memory.wording import same_words
from mindloft.memory.words import sentences
from mindloft.workspace.routing.intents import Classifier
from mindloft.workspace.routing.programs import without_code

_HOW_LASTING = Shape(pattern=r"[^\n:]{3,60}: (lasting|passing)")
_HOW_RELATED = Shape(pattern=r"[^\n/:]{2,40} / [^\n/:]{2,40}: (replaces|adds)")
_MOST_WORDS, _MOST_SENTENCES, _MOST_PARTS = 45, 8, 3
_FEWEST_FACT_WORDS, _FACT_TOKENS = 2, 96
_MOST_COMPARED, _MOST_RIVALS = 200, 2
_SAME_SUBJECT = 0.35
"""The cosine from which the model is asked whether a new fact takes an old one's place."""


@dataclass(frozen=True)
class Proposer:
    memories: Memories
    scheduler: Scheduler
    classifier: Classifier
    encoders: Encoders

    async def keep_episode(
        self, question: Message, reply: Message, agent: Agent, project_id: str | None = None
    ) -> None:
        """The exchange in its own words. A model's summary could put words in the user's mouth."""
        text = f"User: {shorten(question.text, 400)}\n{agent.name}: {shorten(reply.text, 600)}"
        scope = of_project(project_id) if project_id else of_agent(agent.id)
        episode = draft(text, "episode", scope, question.created_at, f"message:{reply.id}")
        await self.memories.add(replace(episode, chat_id=reply.chat_id))

    async def propose(
        self, question: Message, agent: Agent, caller: Caller, project_id: str | None = None
    ) -> None:
        """What is told in a project stays there, so it replaces no fact that other chats rely on."""
        home = home_of(project_id)
        for words in await self.notice(question.text, caller):
            known = await self.memories.current_facts([SHARED, home], _MOST_COMPARED)
            if any(same_words(old.text, words) for old in known):
                continue
            fact = draft(words, "user", home, question.created_at, f"message:{question.id}")
            old = await self.outdated_by(words, [fact for fact in known if fact.scope == home], caller)
            if agent.remembering != "always":
                replaces = old.id if old else None
                await self.memories.add(
                    replace(fact, proposed=True, chat_id=question.chat_id, replaces=replaces)
                )
            elif old:
                await self.memories.correct(old, fact)
            else:
                await self.memories.add(fact)

    async def notice(self, message: str, caller: Caller) -> list[str]:
        """The classifier finds where a fact may be told. The model judges it, and copies its words."""
        telling = [part for part in parts_of(message) if "telling" in await self.classifier.wishes(part)]
        facts = []
        for part in telling[:_MOST_PARTS]:
            if not (await self._ask(caller, "judging", part, _HOW_LASTING)).endswith("lasting"):
                continue
            stretches = stretches_of(part)
            said = await self._ask(caller, "copying", part, Shape(words=tuple(stretches)))
            facts += [stretch for stretch in stretches if same_words(stretch, said)][:1]
        return facts

    async def outdated_by(self, fact: str, known: list[Memory], caller: Caller) -> Memory | None:
        if not self.encoders.multilingual_ready:
            return None
        cosines = await self.encoders.compare(fact, [old.text for old in known])
        nearest = sorted(zip(cosines, known, strict=True), key=lambda pair: -pair[0])[:_MOST_RIVALS]
        for old in [old for cosine, old in nearest if cosine > _SAME_SUBJECT]:
            pair = f"Before: {shorten(old.text, 300)}\nNow: {fact}"
            if (await self._ask(caller, "replacing", pair, _HOW_RELATED)).endswith("replaces"):
                return old
        return None

    async def _ask(self, caller: Caller, job: str, text: str, shape: Shape) -> str:
        async def ask(assignment: Assignment) -> str:
            said = await assignment.complete(opening(f"noticing.{job}"), text, shape, _FACT_TOKENS)
            return said.strip('"“”.')

        return await self.scheduler.run(Task.CHOOSE, caller, ask)


def parts_of(message: str) -> list[str]:
    """A short message whole, and of a longer one its first sentences."""
    prose = without_code(message).strip()
    parts = [prose] if len(prose.split()) <= _MOST_WORDS else sentences(prose[:4000])[:_MOST_SENTENCES]
    return [part for part in parts if _FEWEST_FACT_WORDS <= len(part.split()) <= _MOST_WORDS]


def stretches_of(text: str) -> list[str]:
    """Every run of its words, without the punctuation that ends it."""
    words = text.split()
    runs = (
        " ".join(words[start:end]).rstrip(",;:.!?…")
        for start in range(len(words))
        for end in range(start + _FEWEST_FACT_WORDS, len(words) + 1)
    )
    return [run for run in dict.fromkeys(runs) if run.strip()]
