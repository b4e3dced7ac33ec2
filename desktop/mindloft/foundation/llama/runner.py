"""Turning a request into a prompt, reading what is new of it, and writing the reply."""

import codecs
import functools
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np

from mindloft.core.errors import ModelError, ModelUnavailableError
from mindloft.core.events import Output, Progress, Prompted
from mindloft.core.text import format_wait
from mindloft.core.thought import Entry, Section, Segment, Thought
from mindloft.core.workers.child import Channel
from mindloft.foundation.engine import Completion, Request
from mindloft.foundation.llama import jobs, native, state_files, tokens
from mindloft.foundation.llama.guessing import BatchCosts
from mindloft.foundation.llama.parking import WORTH_PARKING, Parking
from mindloft.foundation.llama.sampling import sampled
from mindloft.foundation.llama.template import ChatTemplate, opens_thinking
from mindloft.foundation.profiles import Profile
from mindloft.foundation.thinking import ThinkingSplitter

if TYPE_CHECKING:
    from mindloft.foundation.llama.constrained import ConstrainedWriter
    from mindloft.foundation.llama.projector import Projector

_DRAFT_BATCH = 32
"""Reading a draft is often broken off, which loses the batch in hand."""
_WITH_THE_GRAMMAR = 4
"""The last tokens of a prompt, which are read together with those that a grammar forces."""
_NOTHING = Completion("", "stop", 0, 0.0, 0.0)


class Runner:
    def __init__(self, model: native.Model, job: jobs.Load) -> None:
        self.model = model
        self.context = native.Context(model, job.context, job.threads)
        self._template = ChatTemplate(model.template, model.profile, model.bos, model.eos)
        self._logits_after: list[int] = []
        """The prompt that the logits follow, if nothing has been written since it was read."""
        self._threads = job.threads
        self._projector: Projector | None = None
        self._settled: int | None = None
        """Where the sequence ends in a draft, how many tokens come before that."""
        self._upcoming: list[int] = []
        """Unread tokens with which the next prompt is likely to go on."""
        self._costs = BatchCosts()
        self._parking = Parking(model, self.context)
        self._stored = 0
        """How many of the sequence's first tokens a snapshot holds too."""

    def render(self, thought: Thought, thinking: bool) -> list[Segment]:
        segments = self._template.render(thought, thinking)
        if self.model.needs_bos and not segments[0].text.startswith(self.model.bos):
            segments.insert(0, Segment(Section.TEMPLATE, self.model.bos))
        return segments

    def generate(self, request: Request, channel: Channel) -> Completion:
        started = time.perf_counter()
        segments = [*self.render(request.thought, request.thinking), *request.opener]
        sent, segments = self._split_draft(request, segments) if request.draft else (None, segments)
        prompt = self._take_up(segments, channel)
        self._settled = self._length_of(sent, prompt) if sent else None
        if self.model.forgets and not self._read_to_branches(request, segments, prompt, channel):
            return _NOTHING
        unread = prompt[len(self.context.tokens) :]
        last = unread[-_WITH_THE_GRAMMAR:] if request.shape else []
        if not self._read(unread[: len(unread) - len(last)], channel, is_draft=bool(request.draft)):
            return _NOTHING
        read = time.perf_counter()
        if request.shape:
            text, count, whole = self._constrained.write(request.shape, last, request.max_tokens, channel)
            return Completion(
                text, "stop" if whole else "length", count, read - started, time.perf_counter() - read
            )
        odds = self._odds(request.options)
        if decline := request.decline:
            if (odds := self._odds((decline.word,)))[0] > decline.odds:
                return Completion("", "stop", 0, read - started, 0.0, odds)
            self.context.logits()[self._first_token(decline.word)] = -np.inf
        if not request.max_tokens:
            self._logits_after = prompt
        for token in filter(
            self.model.is_control, map(self._first_token, _avoided(request, self.model.profile))
        ):
            self.context.logits()[token] = -np.inf
        splitter = self._splitter(segments, channel)
        count, ending, unread = self._write(request, splitter, channel)
        if count and request.continued and self.model.can_rewind:
            markup = Segment(Section.TEMPLATE, self._template.after_reply)
            self._upcoming = unread + tokens.encode(self.model, [markup])
        return Completion(splitter.finish(), ending, count, read - started, time.perf_counter() - read, odds)

    def read_opening(self, opening: Thought, channel: Channel) -> bool:
        message = Entry.of("user", Section.TASK, "…")
        prompt = self._take_up(_before(message, self.render((*opening, message), False)), channel)
        self._settled = None
        is_whole = self._read(prompt[len(self.context.tokens) :], channel)
        if is_whole and self.model.forgets:
            self._parking.park()
        return is_whole

    def read_on(self) -> None:
        """Close a chat's reply and open the next message, while the user is still reading."""
        upcoming, self._upcoming = self._upcoming, []
        if 0 < len(upcoming) < min(self.context.batch, self.context.size - len(self.context.tokens)):
            with suppress(ModelError):  # The next prompt will meet the same trouble, and say so.
                self.context.read(upcoming)

    def see(self, job: jobs.Generate, channel: Channel) -> Completion:
        """Reply with pictures at the start of the last entry. That entry is not left in the cache."""
        from mindloft.foundation.llama.projector import Projector

        started, request = time.perf_counter(), job.request
        self._projector = self._projector or Projector(job.projector, self.model, self._threads)
        segments = self.render(request.thought, request.thinking)
        sent = self._split_draft(request, segments)[0]
        before, cached = tokens.reuse(self.model, self.context.tokens, tokens.encode(self.model, sent))
        after = tokens.encode(self.model, segments[len(sent) :])
        self.clear(cached)
        channel.emit(
            Prompted(tokens.attribute(self.model, segments, before + after, len(self.context.tokens)))
        )
        splitter, whole = (
            self._splitter(segments, channel),
            self._read(before[len(self.context.tokens) :], channel),
        )
        kept = len(self.context.tokens)
        try:
            for picture in request.pictures if whole else ():
                channel.emit(Progress("Looking at the picture"))
                self._projector.read(picture, self.context, channel.pulse)
            if len(self.context.tokens) + len(after) >= self.context.size:
                raise ModelUnavailableError("The picture does not fit in the model's context.")
            if not whole or not self._read(after, channel):
                return _NOTHING
            read = time.perf_counter()
            count, ending, _ = self._write(request, splitter, channel)
            return Completion(splitter.finish(), ending, count, read - started, time.perf_counter() - read)
        finally:
            self.clear(kept)

    def _split_draft(self, request: Request, segments: list[Segment]) -> tuple[list[Segment], list[Segment]]:
        """What has been sent already, and what is worth reading now."""
        newest = request.thought[-1]
        sent = _before(newest, segments)
        if request.draft != "growing":
            return sent, segments
        parts = [part for part in newest.segments if part.text]
        last = next((part for part in reversed(parts) if part.section is Section.MESSAGE), parts[-1])
        return sent, segments[: max(n for n, segment in enumerate(segments) if segment is last) + 1]

    def _take_up(self, segments: list[Segment], channel: Channel) -> list[int]:
        """Returns the prompt's tokens, with the sequence cut back to what it has of their start."""
        prompt, cached = self._turn_to(tokens.encode(self.model, segments))
        if len(prompt) >= self.context.size:
            raise ModelError(f"The prompt does not fit in the context of {self.context.size:,} tokens.")
        self.context.keep(cached)
        self._logits_after = []
        channel.emit(Prompted(tokens.attribute(self.model, segments, prompt, len(self.context.tokens))))
        return prompt

    def _length_of(self, start: list[Segment], prompt: list[int]) -> int:
        return tokens.reuse(self.model, prompt, tokens.encode(self.model, start))[1]

    def _read_to_branches(
        self, request: Request, segments: list[Segment], prompt: list[int], channel: Channel
    ) -> bool:
        """Park the sequence after its primer and before its last entry, since it cannot go back there."""
        entries = request.thought[request.primer :]
        for entry in (entries[:1] + entries[-1:]) if request.primer else entries[-1:]:
            end, start = self._length_of(_before(entry, segments), prompt), len(self.context.tokens)
            if start <= end and end - self._parking.most_of(prompt) >= WORTH_PARKING:
                if not self._read(prompt[start:end], channel):
                    return False
                self._parking.park()
        return True

    def _splitter(self, segments: list[Segment], channel: Channel) -> ThinkingSplitter:
        last, marks = segments[-1], self.model.profile.reasoning
        is_open = last.section is Section.TEMPLATE and opens_thinking(last.text, marks)
        return ThinkingSplitter(channel.emit, is_open, marks)

    @functools.cached_property
    def _constrained(self) -> "ConstrainedWriter":
        from mindloft.foundation.llama.constrained import ConstrainedWriter

        return ConstrainedWriter(self.model, self.context, self._costs)

    def _first_token(self, text: str) -> int:
        return self.model.tokenize(text.encode(), special=True)[0]

    def _odds(self, options: tuple[str, ...]) -> tuple[float, ...]:
        if not options:
            return ()
        weights = np.exp(self.context.logits() - self.context.logits().max())
        return tuple(float(weights[self._first_token(each)] / weights.sum()) for each in options)

    def _read(self, unread: list[int], channel: Channel, *, is_draft: bool = False) -> bool:
        started = time.perf_counter()
        batch = _DRAFT_BATCH if is_draft and not self.model.gpu else self.context.batch
        with self.context.interruptible(channel.pulse):
            for done in range(0, len(unread), batch):
                if done:
                    left = (time.perf_counter() - started) / done * (len(unread) - done)
                    channel.emit(Progress(f"Reading, {format_wait(left)} left", done / len(unread)))
                if channel.pulse() or not self.context.read(unread[done : done + batch]):
                    return False
        return True

    def _write(
        self, request: Request, splitter: ThinkingSplitter, channel: Channel
    ) -> tuple[int, Literal["stop", "length"], list[int]]:
        """Returns how many tokens were written, why no more were, and any of them that is not yet read."""
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        limit = min(request.max_tokens, self.context.size - len(self.context.tokens))
        may_guess = self.model.can_rewind and not request.pictures
        unread: list[int] = []
        with self.context.sampler(self.model.profile, request.temperature) as sample:
            written = sampled(self.model, self.context, sample, limit, self._costs, may_guess=may_guess)
            for count, token in enumerate(written):
                if self.model.ends_reply(token) or channel.cancelled.is_set():
                    return count, "stop", []
                piece = decoder.decode(self.model.piece(token)).replace("\0", "\ufffd")
                with channel.together():
                    channel.emit(Output(piece))
                    splitter.feed(piece)
                unread = [token]
        return limit, "length", unread

    def save(self, path: Path) -> bool:
        """A draft is left out, and so is parked."""
        if (settled := self._settled) is not None and settled < len(self.context.tokens):
            self._park()
            if not self.context.can_keep(settled):
                self._turn_to(self.context.tokens[: settled + 1])
            self.clear(settled)
        is_saved = state_files.save(self.context, path)
        self._stored = len(self.context.tokens) if is_saved else 0
        return is_saved

    def restore(self, path: Path) -> bool:
        self._park()
        self.clear()
        is_restored = state_files.restore(self.context, path)
        if is_restored and self.model.forgets:
            self._parking.park()
        self._stored = len(self.context.tokens)
        return is_restored

    def clear(self, keep: int = 0) -> None:
        self.context.keep(keep)
        self._logits_after, self._settled, self._stored = [], None, min(self._stored, keep)

    def forget(self) -> None:
        """Drop the parked sequences, and see that the live one does not join them."""
        self._parking.empty()
        self._stored = len(self.context.tokens)

    def _park(self) -> None:
        """A model that forgets has been parked on the way, where that is of use."""
        if len(self.context.tokens) - self._stored >= WORTH_PARKING and not self.model.forgets:
            self._parking.park()

    def _turn_to(self, canonical: list[int]) -> tuple[list[int], int]:
        """Go on from the sequence that holds most of a prompt. Returns it respelled, and how much to keep."""
        prompt, cached = self._reusable(canonical)
        parked = self._parking.take(canonical, cached)
        if parked or cached < self._stored - WORTH_PARKING:
            self._park()
        if parked:
            self.clear(self._stored)
            self.context.resume(parked.state, parked.tokens)
            prompt, cached = self._reusable(canonical)
        self._stored = min(self._stored, cached)
        return prompt, cached

    def _reusable(self, canonical: list[int]) -> tuple[list[int], int]:
        prompt, cached = tokens.reuse(self.model, self.context.tokens, canonical)
        if self._logits_after != prompt:
            cached = min(cached, len(prompt) - 1)  # The last token is read for its logits.
        return prompt, cached if self.context.can_keep(cached) else 0


def _avoided(request: Request, profile: Profile) -> tuple[str, ...]:
    """Kept from the markup that it wanted, a model reaches for other markup."""
    marks = () if request.thinking else (profile.reasoning.open, profile.reasoning.close)
    return (*request.avoid, *profile.call_openers, *marks) if request.avoid else ()


def _before(entry: Entry, segments: list[Segment]) -> list[Segment]:
    own = (
        number for number, segment in enumerate(segments) if any(segment is part for part in entry.segments)
    )
    return segments[: next(own, 0)]
