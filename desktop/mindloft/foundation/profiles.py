"""What each family of models needs beyond its own template, from models/profiles/."""

import functools
import re

import msgspec

from mindloft.core.folders import MODEL_FACTS, RESOURCES


class Marks(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What stands before and after a model's reasoning."""

    open: str = "<think>"
    close: str = "</think>"


class Profile(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The defaults suit a model that we know nothing about."""

    architectures: tuple[str, ...] = ()
    template_contains: str = ""
    name_contains: str = ""
    """Lower-case letters and digits. It tells the family of a model that is not loaded, or is on a server."""
    guided: bool = False
    """Whether the family is known to need our own notation for tools, whatever a probe might find."""
    system_flag: str = ""
    """Given to the template inside the system message, for the template to act on and remove."""
    system_header: str = ""
    thinking_header: str = ""
    reasoning: Marks = Marks()
    thinking_opener: str = ""
    """Starts the reply when thinking is on, for templates that leave it to the model."""
    direct_opener: str = ""
    """Starts it when thinking is off, for templates that have no way to say so."""
    call_openers: tuple[str, ...] = ()
    """How the family starts a call by habit, whatever form it has been shown."""
    dated: bool = False
    """Whether the template starts with today's date, so that a primer lasts for a day."""
    text_tokens: tuple[str, ...] = ()
    stop_tokens: tuple[str, ...] = ("<|im_start|>",)
    top_k: int = 40
    top_p: float = 0.95
    min_p: float = 0.05
    repeat_penalty: float = 1.0
    prompts: dict[str, str] = {}

    def prompt(self, name: str) -> str:
        """This family's wording of a prompt in resources/prompts/."""
        return self.prompts.get(name) or _standard_prompt(name)


def match_profile(architecture: str, template: str) -> Profile:
    """Of those that fit, the one that asks most of the template."""
    fitting = [
        profile
        for profile in _profiles()
        if architecture in profile.architectures and profile.template_contains in template
    ]
    return max(fitting, key=lambda profile: len(profile.template_contains), default=Profile())


def named_profile(model_name: str) -> Profile:
    plain = re.sub(r"[\W_]", "", model_name.casefold())
    for profile in _profiles():
        if profile.name_contains and profile.name_contains in plain:
            return profile
    return Profile()


@functools.cache
def known_marks() -> tuple[Marks, ...]:
    return tuple(dict.fromkeys([Marks(), *(profile.reasoning for profile in _profiles())]))


@functools.cache
def _profiles() -> tuple[Profile, ...]:
    paths = sorted((MODEL_FACTS / "profiles").glob("*.toml"))
    return tuple(msgspec.toml.decode(path.read_bytes(), type=Profile) for path in paths)


@functools.cache
def _standard_prompt(name: str) -> str:
    return (RESOURCES / "prompts" / f"{name}.txt").read_text(encoding="utf-8").strip()
