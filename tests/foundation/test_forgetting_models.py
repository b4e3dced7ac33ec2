"""In the real llama.cpp, a sliding-window or recurrent model gives the same logits however it got there."""

import io
import random

import numpy as np
import pytest

from mindloft.core.events import Prompted
from mindloft.core.thought import Entry, Section
from mindloft.core.workers.child import Channel
from mindloft.foundation.engine import Request, Shape
from mindloft.foundation.llama import jobs, native
from mindloft.foundation.llama.runner import Runner
from mindloft.foundation.options import ReplyOptions, Task
from mindloft.foundation.scheduler import Caller
from tests.support.families import ARCHITECTURES, WINDOW, write_random_model

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")

CLOSE = 0.03
"""The cache holds 16-bit numbers. A lost window moves these logits by over ten times as much."""
TOKENS = [random.Random(position).randrange(256) for position in range(120)]
OPENING = (
    Entry.of(
        "system", Section.INSTRUCTIONS, "Sort each thing that you are given into one of two kinds. " * 3
    ),
    Entry.of("user", Section.TASK, "A pear"),
    Entry.of("assistant", Section.TASK, "fruit"),
)


@pytest.fixture(scope="module", params=["gemma3", "qwen3.5"])
def file(request, templates, tmp_path_factory):
    path = tmp_path_factory.mktemp("random") / "random.gguf"
    return write_random_model(path, ARCHITECTURES[request.param], templates[request.param])


@pytest.fixture(scope="module")
def model(file):
    return native.Model(str(file), lambda: False, gpu=native.supports_gpu())


def logits_after(context, tokens):
    context.read(tokens[len(context.tokens) :])
    return context.logits().copy()


def having_read(model, tokens):
    context = native.Context(model, 1024, 1)
    context.read(tokens)
    return context


def restored(model, tokens, tmp_path):
    assert having_read(model, tokens).save(str(tmp_path / "state"))
    context = native.Context(model, 1024, 1)
    assert context.restore(str(tmp_path / "state"))
    return context


def test_it_is_known_to_forget(model):
    assert model.forgets
    assert (model.window, model.can_rewind) in [(WINDOW, True), (0, False)]


@pytest.mark.parametrize("kept", [100, 99, 98, 80, 50, 10])
@pytest.mark.parametrize("way", ["live", "file", "memory"])
def test_going_back_gives_the_logits_of_a_fresh_start(model, tmp_path, way, kept):
    context = restored(model, TOKENS[:100], tmp_path) if way == "file" else having_read(model, TOKENS[:100])
    if way == "memory":
        context.resume(context.state(), TOKENS[:100])
    context.keep(kept)
    furthest_back = 100 if not model.can_rewind else 0 if way == "live" else 99
    assert len(context.tokens) == (kept if kept >= furthest_back else 0)
    prompt = [*TOKENS[:kept], 7, 8, 9]
    assert logits_after(context, prompt) == pytest.approx(having_read(model, prompt).logits(), abs=CLOSE)


def test_without_the_guard_a_restored_window_gives_other_logits(model, tmp_path):
    context = restored(model, TOKENS[:100], tmp_path)
    context.can_keep = lambda count: True
    context.keep(60)
    prompt = [*TOKENS[:60], 7]
    error = np.abs(logits_after(context, prompt) - having_read(model, prompt).logits()).max()
    assert error > 10 * CLOSE if model.window else error < CLOSE  # llama.cpp itself guards a recurrent one.


def test_reading_that_is_broken_off_spoils_nothing(model):
    context, asked = having_read(model, TOKENS[:60]), iter(range(10**6))
    with context.interruptible(lambda: next(asked) > 20):
        assert not context.read(TOKENS[60:100]) or model.gpu  # A GPU finishes its batch.
    assert logits_after(context, TOKENS) == pytest.approx(having_read(model, TOKENS).logits(), abs=CLOSE)


class Asker:
    def __init__(self, model, file):
        self.runner = Runner(model, jobs.Load(str(file), 2048, 1))
        self.channel = Channel(io.BytesIO())
        self.channel.emit = self._note

    def _note(self, event):
        if isinstance(event, Prompted):
            self.read = sum(span.tokens - span.cached for span in event.spans)

    def logits(self, thought, **more):
        self.runner.generate(Request(thought, 0, **more), self.channel)
        return self.runner.context.logits().copy()


def asking(text, before=OPENING):
    return (*before, Entry.of("user", Section.MESSAGE, text))


def test_a_primer_from_disk_serves_one_question_after_another(model, file, tmp_path):
    first = Asker(model, file)
    first.runner.read_opening(OPENING, first.channel)
    assert first.runner.save(tmp_path / "primer")
    asker = Asker(model, file)
    assert asker.runner.restore(tmp_path / "primer")
    for text in ("A leek", "An apricot", "A leek"):
        fresh = Asker(model, file).logits(asking(text))
        assert asker.logits(asking(text), primer=3) == pytest.approx(fresh, abs=CLOSE)
        assert asker.read < 40


def test_a_chat_whose_last_message_is_shortened_is_read_again_only_from_there(model, file):
    asker = Asker(model, file)
    asker.runner.generate(Request(asking("Some notes that are shown only once. A leek"), 8), asker.channel)
    later = asking("A fig", (*asking("A leek"), Entry.of("assistant", Section.DIALOG, "vegetable")))
    assert asker.logits(later) == pytest.approx(Asker(model, file).logits(later), abs=CLOSE)
    assert asker.read < 100


def test_a_draft_is_answered_as_if_it_were_sent_and_is_never_saved(model, file, tmp_path):
    asker, shape = Asker(model, file), Shape(pattern="[a-z]{12}")
    asker.logits(asking("A lemon and"), draft="growing")
    drafted = asker.runner.generate(Request(asking("A leek"), 20, shape=shape, draft="paused"), asker.channel)
    fresh = Asker(model, file)
    assert (
        drafted.text == fresh.runner.generate(Request(asking("A leek"), 20, shape=shape), fresh.channel).text
    )
    assert asker.runner.save(tmp_path / "state")
    saved = b"".join(map(model.piece, asker.runner.context.tokens))
    assert (b"fruit" in saved, b"leek" in saved) == (True, False)


async def test_through_the_scheduler_a_primer_outlasts_the_worker(mind, file):
    added, spans = await mind.library.add(str(file), lambda _: None), []

    def note(event):
        if isinstance(event, Prompted):
            spans[:] = event.spans

    caller, odds = Caller("", ReplyOptions(), note, added), []
    await mind.pool.assign(Task.REPLY, added)
    for _ in range(2):
        odds.append(await mind.scheduler.weigh(caller, OPENING, "A leek"))
        assert sum(span.tokens - span.cached for span in spans) < 40
        await mind.foundation.residents.unload()
    assert odds[0] == pytest.approx(odds[1], abs=CLOSE)


def test_a_reply_that_may_not_start_with_a_call_does_not_start_with_a_stray_mark(model, file):
    logits = Asker(model, file).logits(asking("A leek"), avoid=("<tool_call>",))
    assert [model.piece(token) for token in np.flatnonzero(np.isinf(logits)).tolist()] == [
        b"<think>",
        b"</think>",
    ]
