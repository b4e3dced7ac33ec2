"""The models that hear, speak and see, as tools."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from mindloft.core.declaring import Parameters, about, declare
from mindloft.core.errors import InputError, ToolError
from mindloft.core.media import is_picture, is_recording
from mindloft.core.text import literal
from mindloft.core.tools import Result, RunContext, Tool
from mindloft.core.widgets import AudioWidget
from mindloft.foundation.senses.senses import Senses, as_wav
from mindloft.memory.documents.pictures import Picture
from mindloft.memory.long_term import LongTerm
from mindloft.memory.scopes import of_chat
from mindloft.specialists.builtin.places import Places

GROUP = "senses"
MOST_SPOKEN = 1500
_TIMEOUT_S = 3600.0
File = Annotated[str, about("an attachment's name, or a file in a granted folder")]


class Transcribe(Parameters):
    """Write down the speech in an audio file or recording."""

    path: File


class ReadText(Parameters):
    """Read the text in a picture, photo, screenshot or receipt."""

    path: File


class Describe(Parameters):
    """Say what a picture or photo shows, or answer a question about how it looks."""

    path: File
    question: str = ""


class Speak(Parameters):
    """Say a text aloud."""

    text: str


@dataclass(frozen=True)
class Perceiving:
    senses: Senses
    long_term: LongTerm
    places: Places
    voice_of: Callable[[str], Awaitable[str]]
    """From an agent's id."""
    speakable: Callable[[str], str]

    def tools(self) -> list[Tool]:
        reading: dict[str, Any] = {"effect": "read", "timeout_s": _TIMEOUT_S}
        return [
            declare(
                "transcribe_audio",
                Transcribe,
                self.transcribe,
                GROUP,
                examples="What is said in this voice note? Listen to memo.mp3.",
                **reading,
            ),
            declare(
                "read_image_text",
                ReadText,
                self.read_text,
                GROUP,
                examples="What does this screenshot, scan or receipt say?",
                **reading,
            ),
            declare(
                "describe_image",
                Describe,
                self.describe,
                GROUP,
                composed=("question",),
                examples="What is in this photo? Look at picture.jpg.",
                **reading,
            ),
            declare(
                "speak",
                Speak,
                self.speak,
                GROUP,
                effect="none",
                composed=("text",),
                timeout_s=_TIMEOUT_S,
                examples="Say it out loud. Read that to me. Pronounce it.",
            ),
        ]

    async def transcribe(self, given: Transcribe, context: RunContext) -> Result:
        if not is_recording(given.path):
            raise ToolError(f"“{given.path}” is not a recording.")
        if attached := await self._attached(given.path, context):
            pages = await self.long_term.documents.pages(attached)
        else:
            pages = (await self._parse(given.path, context))[0]
        return Result(text := " ".join(filter(None, pages)), text)

    async def read_text(self, given: ReadText, context: RunContext) -> Result:
        if not (text := (await self._picture(given.path, context)).text):
            raise ToolError(f"No text could be read in {given.path}.")
        return Result(text, text)

    async def describe(self, given: Describe, context: RunContext) -> Result:
        text = await self.senses.look(
            (await self._picture(given.path, context)).jpeg, given.question, context.emit
        )
        return Result(text, text)

    async def speak(self, given: Speak, context: RunContext) -> Result:
        words = await asyncio.to_thread(self.speakable, given.text[: MOST_SPOKEN * 20])
        if len(words) > MOST_SPOKEN:
            raise ToolError(
                f"It can say up to {MOST_SPOKEN:,} characters at once. In the window, use Read aloud."
            )
        sound = await self.senses.speak(words, await self.voice_of(context.agent_id), context.emit)
        return Result(
            f"Said aloud: {words}", words, (AudioWidget(words, as_wav(sound)),), literal(given.text)
        )

    async def _attached(self, name: str, context: RunContext) -> str | None:
        found = await self.long_term.documents.all([of_chat(context.chat_id)]) if context.chat_id else []
        return next(
            (each.id for each in found if each.pages and each.name.casefold() == Path(name).name.casefold()),
            None,
        )

    async def _picture(self, name: str, context: RunContext) -> Picture:
        if not is_picture(name):
            raise ToolError(f"“{name}” is not a picture.")
        if (attached := await self._attached(name, context)) and (
            kept := await self.long_term.pictures.get(attached)
        ):
            return kept
        pages, jpeg = await self._parse(name, context)
        return Picture(jpeg, pages[0])

    async def _parse(self, name: str, context: RunContext) -> tuple[list[str], bytes]:
        try:
            parsed = await self.long_term.intake.parse(self.places.existing_file(name, context), context.emit)
        except InputError as error:
            raise ToolError(str(error)) from None
        return parsed.pages, parsed.picture
