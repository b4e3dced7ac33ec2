"""Choosing the one skill, if any, that a message calls for. The others cost its prompt nothing.

Likeness alone finds few of them, since a message seldom sounds like a description. So it only makes a
short list, from which the model picks.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from mindloft.agents.agent import Agent, Skill
from mindloft.core.errors import ModelUnavailableError
from mindloft.core.prompts import opening
from mindloft.core.text import shorten
from mindloft.core.thought import Section, Segment
from mindloft.foundation.encoders.encoders import Encoders
from mindloft.foundation.engine import Shape
from mindloft.foundation.options import Task
from mindloft.foundation.scheduler import Assignment, Caller, Scheduler
from mindloft.memory.words import content_words
from mindloft.workspace.routing.intents import Reading
from mindloft.workspace.working_memory.excerpts import excerpt

_LEAST_LOG_ODDS = -1.7
"""Below this a skill is not put to the model. Set on the working half of benchmarks/skills.py."""
_FOR_A_TOOL = 0.5
_SHORT_LIST, _TOKENS = 3, 32
_DESCRIPTION_CHARACTERS, _MESSAGE_CHARACTERS, _READ_CHARACTERS = 150, 300, 2400
_PROSE_FILES = (".md", ".txt")


@dataclass(frozen=True)
class SkillChooser:
    encoders: Encoders
    scheduler: Scheduler

    async def choose(
        self, message: str, reading: Reading, skills: Sequence[Skill], caller: Caller
    ) -> Skill | None:
        """A message that starts with ``/name`` has chosen for itself."""
        first_word = "".join(message.split()[:1]).lower()
        if named := next((skill for skill in skills if first_word == f"/{skill.name}"), None):
            return named
        if reading.share("reminders", "todo", "remember") > _FOR_A_TOOL:
            return None
        if not (listed := await self._short_list(message, skills)):
            return None
        lines = [
            f"{number}. {skill.name}: {shorten(skill.description, _DESCRIPTION_CHARACTERS)}"
            for number, skill in enumerate(listed, 1)
        ]
        text = "\n".join([*lines, f"Message: {shorten(message, _MESSAGE_CHARACTERS)}"])
        shape = Shape(pattern=rf"[^\n:]{{3,60}}: [0-{len(listed)}]")

        async def ask(assignment: Assignment) -> str:
            return await assignment.complete(opening("searching.skills"), text, shape, _TOKENS)

        try:
            said = await self.scheduler.run(Task.CHOOSE, caller, ask)
        except ModelUnavailableError:
            return None
        return next((skill for number, skill in enumerate(listed, 1) if said.endswith(f": {number}")), None)

    async def _short_list(self, message: str, skills: Sequence[Skill]) -> list[Skill]:
        if not skills or not self.encoders.ready:
            return []
        described = [f"{skill.name.replace('-', ' ')}: {skill.description}" for skill in skills]
        odds, asked = await self.encoders.judge(message, described), content_words(message)
        # The encoders make little of a product's name or an abbreviation, which a description often gives.
        scores = [
            own + len(asked & content_words(words)) / 2 for own, words in zip(odds, described, strict=True)
        ]
        best = sorted(zip(scores, skills, strict=True), key=lambda pair: -pair[0])[:_SHORT_LIST]
        return [skill for score, skill in best if score > _LEAST_LOG_ODDS]


def skill_segment(skill: Skill, agent: Agent, message: str) -> Segment:
    """Of a long skill, the start and the parts that bear most on the message."""
    notes = [file.text for file in skill.files if file.path.lower().endswith(_PROSE_FILES)]
    text = excerpt("\n\n".join([skill.instructions, *notes]), message, _READ_CHARACTERS)
    return Segment(Section.SKILL, f"{text}\n", f"agent:{agent.id}")
