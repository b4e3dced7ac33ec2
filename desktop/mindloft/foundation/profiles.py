"""What each family of models needs beyond its own template, from models/profiles/."""

import functools

import msgspec

from mindloft.core.folders import MODEL_FACTS, RESOURCES


class Profile(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The defaults suit a model that we know nothing about."""

    architectures: tuple[str, ...] = ()
    template_contains: str = ""
    name_contains: str = ""
    """In lower case. It tells the family of a model that is not loaded, or is on a server."""
    guided: bool = False
    """Whether the family is known to need our own notation for tools, whatever a probe might find."""
    system_flag: str = ""
    """Given to the template inside the system message, for the template to act on and remove."""
    system_header: str = ""
    thinking_header: str = ""
    thinking_opener: str = ""
    """Starts the reply when thinking is on, for templates that leave it to the model."""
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
    for profile in _profiles():
        if architecture in profile.architectures and profile.template_contains in template:
            return profile
    return Profile()


def named_profile(model_name: str) -> Profile:
    for profile in _profiles():
        if profile.name_contains and profile.name_contains in model_name.casefold():
            return profile
    return Profile()


@functools.cache
def _profiles() -> tuple[Profile, ...]:
    paths = sorted((MODEL_FACTS / "profiles").glob("*.toml"))
    return tuple(msgspec.toml.decode(path.read_bytes(), type=Profile) for path in paths)


@functools.cache
def _standard_prompt(name: str) -> str:
    return (RESOURCES / "prompts" / f"{name}.txt").read_text(encoding="utf-8").strip()
