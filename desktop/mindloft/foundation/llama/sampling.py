"""Writing freely: each token is sampled from the model's own odds, whether or not it had been guessed."""

from collections.abc import Callable, Iterator

from mindloft.foundation.llama import native
from mindloft.foundation.llama.guessing import BatchCosts, Guesser


def sampled(
    model: native.Model,
    context: native.Context,
    sample: Callable[[int], int],
    limit: int,
    costs: BatchCosts,
    *,
    may_guess: bool,
) -> Iterator[int]:
    """Up to ``limit`` tokens, the last of which is left unread."""
    if limit < 1:
        return
    guesser, token, left = Guesser(costs), sample(-1), limit - 1
    yield token
    while left and not model.ends_reply(token):
        guesses = guesser.guess([*context.tokens, token], 1, left - 1) if may_guess else []
        start = len(context.tokens)
        with costs.timing(1 + len(guesses)):
            context.read([token, *guesses], logits_at=range(1 + len(guesses)))
        written = [sample(0)]
        for position, guess in enumerate(guesses, 1):
            if guess != written[-1] or model.ends_reply(guess):
                context.keep(start + position)
                break
            written.append(sample(position))
        yield from written
        token, left = written[-1], left - len(written)
