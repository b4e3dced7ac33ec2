"""Hearing, speaking and seeing. Each model downloads on first use, and is unloaded when idle."""

import io
import wave
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from mindloft.core.errors import DownloadError, InputError, StorageError
from mindloft.core.events import Emit, Notice, Progress
from mindloft.core.text import clean
from mindloft.core.workers.parent import Worker
from mindloft.foundation.extras import SPEECH, TORCH, Extra
from mindloft.foundation.senses import jobs
from mindloft.foundation.senses.voices import REPOSITORY, can_say, find_voice

_SILENCE_S = 300.0


@dataclass(frozen=True)
class Specialist:
    name: str
    purpose: str
    repo: str
    size: int
    needs: Extra
    files: tuple[str, ...] = ()
    """With none, its settings, vocabulary and weights."""


WHISPER = Specialist("whisper-base", "Hearing", "openai/whisper-base", 295_000_000, SPEECH)
LARGER_WHISPER = Specialist(
    "whisper-small", "Hearing other languages", "openai/whisper-small", 970_000_000, SPEECH
)
"""It makes half the errors outside English, and takes over twice as long."""
DESCRIBER = Specialist(
    "SmolVLM-256M", "Describing pictures", "HuggingFaceTB/SmolVLM-256M-Instruct", 518_000_000, TORCH
)
COMPARER = Specialist("dinov2-small", "Finding similar pictures", "facebook/dinov2-small", 88_000_000, TORCH)


def speaker(voice_id: str) -> Specialist:
    voice = find_voice(voice_id)
    return Specialist(
        voice.id, "Speaking", REPOSITORY, voice.size, SPEECH, (voice.file, f"{voice.file}.json")
    )


def as_wav(sound: jobs.Sound) -> bytes:
    with wave.open(output := io.BytesIO(), "wb") as file:
        file.setparams((1, 2, sound.rate, 0, "NONE", ""))
        file.writeframes(sound.samples)
    return output.getvalue()


class Senses:
    def __init__(self, models: Path) -> None:
        self._root = models / "senses"
        self._ear = Worker(jobs.HEARING, "Whisper", rests=True)
        self._mouth = Worker(jobs.SPEAKING, "Piper", rests=True)
        self._eye = Worker(jobs.SEEING, "The picture model", rests=True)

    def folder(self, model: Specialist) -> Path:
        """It exists once the model is whole."""
        return self._root / model.name

    async def provide(self, model: Specialist, emit: Emit) -> str:
        async def prepare(folder: Path) -> None:
            emit(Progress("Preparing Whisper, once"))
            converter = Worker(jobs.CONVERTING, "The converter")
            try:
                await converter.call(str(folder), bool, silence_s=_SILENCE_S)
            finally:
                await converter.close()

        await model.needs.provide(emit)
        if not self.folder(model).exists():
            from mindloft.foundation.encoders.fetching import fetch, sentence_transformer_files

            def select(paths: list[str]) -> list[str]:
                return (
                    [each for each in paths if each in model.files]
                    if model.files
                    else sentence_transformer_files(paths)
                )

            await fetch(
                model.repo,
                select,
                self.folder(model),
                emit,
                prepare if model in (WHISPER, LARGER_WHISPER) else None,
            )
        return str(self.folder(model))

    async def transcribe(self, source: Path | jobs.Sound, emit: Emit, language: str = "") -> list[jobs.Heard]:
        """Empty for silence. With no ``language``, that is told from the sound.

        The message of an InputError completes "FILE cannot be read: ...".
        """
        await SPEECH.provide(emit)
        if (
            isinstance(source, Path)
            and not self.folder(WHISPER).exists()
            and not await self._ear.call(jobs.Inspect(str(source)), bool, silence_s=_SILENCE_S)
        ):
            return []
        larger = self.folder(LARGER_WHISPER)
        heard = await self._hear(source, language, larger if larger.exists() else None, emit)
        if heard is not None:
            return heard
        try:
            await self.provide(LARGER_WHISPER, emit)
        except (DownloadError, StorageError) as error:
            emit(Notice(f"A model that hears this language better could not be fetched. {error}"))
            larger = self.folder(WHISPER)
        return await self._hear(source, language, larger, emit) or []

    async def _hear(
        self, source: Path | jobs.Sound, language: str, larger: Path | None, emit: Emit
    ) -> list[jobs.Heard] | None:
        sound = str(source) if isinstance(source, Path) else source
        job = jobs.Transcribe(await self.provide(WHISPER, emit), sound, language, str(larger or ""))
        emit(Progress("Listening"))
        answer = cast(type[list[jobs.Heard]], list[jobs.Heard] | None)
        return await self._ear.call(job, answer, emit, silence_s=_SILENCE_S)

    async def speak(self, text: str, voice_id: str, emit: Emit) -> jobs.Sound:
        if not any(map(str.isalnum, text)):
            raise InputError("There is nothing in that to say aloud.")
        if not can_say(text):
            raise InputError("There is no voice for that language: the voices read only Latin letters.")
        model = speaker(voice_id)
        job = jobs.Speak(str(Path(await self.provide(model, emit), model.files[0])), clean(text))
        return await self._mouth.call(job, jobs.Sound, silence_s=_SILENCE_S)

    async def look(self, picture: bytes, question: str, emit: Emit) -> str:
        """With no question, a description."""
        job = jobs.Look(
            await self.provide(DESCRIBER, emit), picture, question or "Describe this image briefly."
        )
        emit(Progress("Looking at the picture"))
        return await self._eye.call(job, str, silence_s=_SILENCE_S)

    async def likeness(self, picture: bytes, emit: Emit) -> bytes:
        """A unit vector of 32-bit floats."""
        return await self._eye.call(
            jobs.Embed(await self.provide(COMPARER, emit), picture), bytes, silence_s=_SILENCE_S
        )

    async def close(self) -> None:
        for worker in (self._ear, self._mouth, self._eye):
            await worker.close()
