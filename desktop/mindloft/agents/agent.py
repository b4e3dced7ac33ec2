"""An agent, as its form describes it. It is stored and exported, so a new field needs a default."""

from typing import Literal

from msgspec import Struct

from mindloft.agents.triggers import Trigger

Remembering = Literal["ask", "always", "never"]

ICONS = (
    *("sparkle", "books", "horse", "code", "sun-horizon", "robot"),
    *("cooking-pot", "barbell", "airplane-tilt", "graduation-cap", "briefcase", "leaf"),
)
TONES = ("warm", "brief", "formal", "playful", "patient", "frank")


class SkillFile(Struct, frozen=True):
    path: str
    text: str


class Skill(Struct, frozen=True):
    """Instructions that the model reads only for a message that is like the description."""

    name: str
    description: str
    instructions: str
    files: tuple[SkillFile, ...] = ()
    licence: str = ""


class Agent(Struct, frozen=True):
    id: str
    name: str
    persona: str
    remembering: Remembering = "ask"
    """What it does with a lasting fact that it was not told to remember."""
    episodes: bool = False
    """Whether it keeps its chats as dated episodes."""
    icon: str = ICONS[0]
    picture: str = ""
    """A small PNG in base64, shown in place of the icon."""
    tone: str = ""
    drives: tuple[str, ...] = ()
    """Long-term drives: what it cares about."""
    greeting: str = ""
    suggestions: tuple[str, ...] = ()
    model: str = ""
    """A model's id. With none, or one that has been removed, it uses the chat model."""
    tools_off: tuple[str, ...] = ()
    """Groups of tools that it may not use."""
    calendars: tuple[str, ...] = ()
    feeds: tuple[str, ...] = ()
    triggers: tuple[Trigger, ...] = ()
    most_steps: int = 20
    most_minutes: int = 10
    most_tokens: int = 12_000
    """The three limits are for one goal."""
    voice: str = ""
    """A Piper voice's id. With none, or an unknown one, it has the first."""
    skills: tuple[Skill, ...] = ()
    notices: bool = False
    """Whether it may look at what is new while the app is idle, and leave suggestions."""

    @property
    def cares(self) -> str:
        listed = "".join(f"\n- {each}" for each in self.drives)
        return f"What you care about, in everything that you do:{listed}" if listed else ""

    @property
    def profile(self) -> str:
        """What a model is told of it. The name is added unless the persona gives it."""
        name = f"Your name is {self.name}." * (self.name.casefold() not in self.persona.casefold())
        tone = f"Your tone is {self.tone}." * bool(self.tone)
        return "\n".join(filter(None, [name, self.persona, tone, self.cares]))
