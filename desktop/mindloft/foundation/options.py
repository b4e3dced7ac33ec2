"""How replies are written: the user's settings, and the kinds of task a model can be given."""

from enum import StrEnum

import msgspec

from mindloft.core.errors import InputError
from mindloft.store.settings import Setting

CREATIVITY = (0.0, 2.0)
REPLY_LENGTH = (1, 32_768)
WORDS_A_TOKEN = 0.75
"""Roughly, in English. The window speaks of words."""
CONTEXT = (1024, 262_144)


class Task(StrEnum):
    REPLY = "reply"
    CODE = "code"
    CHOOSE = "choose"
    ACT = "act"
    SUMMARISE = "summarise"


class ReplyOptions(msgspec.Struct, frozen=True):
    creativity: float = 0.6
    reply_length: int = 1024
    context: int = 0
    """In tokens; 0 chooses by the computer's memory."""
    thinking: bool = False

    def changed(self, **changes: float | int | bool | None) -> "ReplyOptions":
        """Apply the changes that are not None; raise InputError for a value out of range."""
        options = msgspec.structs.replace(self, **{k: v for k, v in changes.items() if v is not None})
        for name, value, (low, high) in (
            ("Creativity", options.creativity, CREATIVITY),
            ("Reply length", options.reply_length, REPLY_LENGTH),
            ("Context size", options.context or CONTEXT[0], CONTEXT),
        ):
            if not low <= value <= high:
                raise InputError(f"{name} must be between {low:,} and {high:,}, not {value:,}.")
        return options


REPLY_OPTIONS = Setting("reply_options", ReplyOptions, ReplyOptions())
