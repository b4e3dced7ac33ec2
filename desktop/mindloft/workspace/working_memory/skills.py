"""Choosing the one skill, if any, that a message calls for. The others cost the prompt nothing."""

from collections.abc import Sequence

from mindloft.agents.agent import Agent, Skill
from mindloft.core.thought import Section, Segment
from mindloft.foundation.encoders.encoders import Encoders
from mindloft.workspace.working_memory.excerpts import excerpt

LEAST_LIKENESS = 0.4
"""The cosine between a message and a skill's description. Set on the working half of benchmarks/skills.py."""
_READ_CHARACTERS = 2400
_PROSE_FILES = (".md", ".txt")


async def likeness(encoders: Encoders, message: str, skills: Sequence[Skill]) -> list[float]:
    described = [f"{skill.name.replace('-', ' ')}: {skill.description}" for skill in skills]
    return await encoders.compare(message, described)


async def skill_for(encoders: Encoders, message: str, skills: Sequence[Skill]) -> Skill | None:
    """A message that starts with ``/name`` has chosen for itself."""
    first_word = "".join(message.split()[:1]).lower()
    if named := next((skill for skill in skills if first_word == f"/{skill.name}"), None):
        return named
    if not skills or not encoders.ready:
        return None
    cosines = await likeness(encoders, message, skills)
    return skills[cosines.index(max(cosines))] if max(cosines) >= LEAST_LIKENESS else None


def skill_segment(skill: Skill, agent: Agent, message: str) -> Segment:
    """Of a long skill, the start and the parts that bear most on the message."""
    notes = [file.text for file in skill.files if file.path.lower().endswith(_PROSE_FILES)]
    text = excerpt("\n\n".join([skill.instructions, *notes]), message, _READ_CHARACTERS)
    return Segment(Section.SKILL, f"{text}\n", f"agent:{agent.id}")
