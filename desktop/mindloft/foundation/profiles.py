"""What each family of models needs beyond its own template, from models/profiles/."""

import functools

import msgspec

from mindloft.core.folders import MODEL_FACTS, RESOURCES


class Profile(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The defaults suit a model that we know nothing about."""

    architectures: tuple[str, ...] = ()
    template_contains: str = ""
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
    for path in sorted((MODEL_FACTS / "profiles").glob("*.toml")):
        profile = msgspec.toml.decode(path.read_bytes(), type=Profile)
        if architecture in profile.architectures and profile.template_contains in template:
            return profile
    return Profile()


@functools.cache
def _standard_prompt(name: str) -> str:
    return (RESOURCES / "prompts" / f"{name}.txt").read_text(encoding="utf-8").strip()
