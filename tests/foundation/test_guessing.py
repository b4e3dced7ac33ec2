"""Guessed tokens and parked sequences save passes, and change nothing that the model writes."""

import io
import random

import pytest

from mindloft.core.thought import Entry, Section
from mindloft.core.workers.child import Channel
from mindloft.foundation.engine import Request, Shape
from mindloft.foundation.llama import jobs
from mindloft.foundation.llama.guessing import LARGEST_BATCH, BatchCosts, Guesser, look_up

TEXT = "The ferry leaves the north pier at seven, calls at both islands, and is back before the fog comes in."
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


def test_a_look_up_gives_what_followed_the_longest_match_last_time():
    chance = random.Random(23)
    for _ in range(300):
        sequence = [chance.randrange(4) for _ in range(chance.randint(1, 30))]
        matches = [
            (length, end)
            for length in range(1, 9)
            for end in range(length, len(sequence))
            if sequence[end - length : end] == sequence[-length:]
        ]
        length, end = max(matches, default=(0, len(sequence)))
        assert look_up(sequence) == (length, sequence[end : end + LARGEST_BATCH - 1])


def costing(multiple_of):
    costs = BatchCosts()
    for size in [*range(1, LARGEST_BATCH + 1)] * 2:
        costs.note(size, multiple_of(size))
    return costs


@pytest.mark.parametrize(
    ("multiple_of", "count"),
    [(lambda size: 1, 15), (lambda size: size, 0), (lambda size: 1 if size < 5 else 9, 3)],
)
def test_as_many_are_guessed_as_pay_on_this_computer(multiple_of, count):
    assert len(Guesser(costing(multiple_of)).guess([*range(40), *range(10)], 1, 99)) == count


def test_guessing_stops_while_it_is_wrong_and_starts_again():
    guesser, sequence, counts = Guesser(costing(lambda size: 0.6 + 0.4 * size)), list(range(400)), []
    for start in range(0, 360, 12):
        sequence += [1000 + start, *range(start, start + 8)]
        counts.append(len(guesser.guess(sequence, 1, 99)))
    assert (counts[0] > 0, counts[-1]) == (True, 0)
    for token in range(60):
        sequence.append(token)
        counts.append(len(guesser.guess(sequence, 1, 99)))
    assert counts[-1] > 0


@pytest.fixture
def runner(tiny):
    """It counts its passes, and the tokens in each."""
    from mindloft.foundation.llama import native
    from mindloft.foundation.llama.runner import Runner

    made = Runner(native.Model(tiny.file, lambda: False, gpu=False), jobs.Load(tiny.file, 1024, 1))
    read, made.passes = made.context.read, []

    def counted(tokens, logits_at=()):
        made.passes.append(len(tokens))
        return read(tokens, logits_at)

    made.context.read = counted
    return made


def generate(runner, text, tokens, **more):
    runner.passes.clear()
    request = Request((Entry.of("user", Section.MESSAGE, text),), tokens, **more)
    return runner.generate(request, Channel(io.BytesIO()))


@pytest.mark.parametrize("shape", [None, Shape(pattern=r"The ferry leaves [^\n]{60,90}")])
@pytest.mark.parametrize("limit", [9, 14, 22])
def test_copied_text_takes_fewer_passes_and_comes_out_the_same(runner, monkeypatch, shape, limit):
    monkeypatch.setattr(BatchCosts, "note", lambda *_: None)
    asked = f"{TEXT}\n{TEXT}\nRepeat that sentence word for word."
    results = []
    for runner.model.can_rewind in (True, False):
        runner.clear()
        completion = generate(runner, asked, limit, shape=shape)
        results.append((completion.text, len(runner.passes)))
    (guessed, fewer), (plain, passes) = results
    assert guessed[: len(plain) if shape else None] == plain
    assert fewer < passes


def test_a_wrong_guess_leaves_nothing_in_the_sequence(runner):
    completion = generate(runner, f"{TEXT}\nSay that again, but with a bus in place of the ferry.", 40)
    sequence = b"".join(map(runner.model.piece, runner.context.tokens)).decode()
    written = sequence.rpartition("assistant\n")[2]
    assert written
    assert completion.text.startswith(written)


def test_a_sequence_is_parked_while_another_is_used_until_it_is_forgotten(runner, tmp_path):
    generate(runner, "Hello", 0)
    assert runner.save(other := tmp_path / "other.state")
    odds = generate(runner, TEXT * 2, 0, options=("The", "A")).odds
    assert runner.restore(other)
    assert generate(runner, TEXT * 2, 0, options=("The", "A")).odds == pytest.approx(odds, abs=0.03)
    assert runner.passes == [1]
    assert runner.restore(other)
    runner.forget()
    generate(runner, TEXT * 2, 0)
    assert sum(runner.passes) > 40
