"""Writing within a grammar: llguidance masks the logits, and forced tokens are read in one batch."""

import codecs
import json
import re
from itertools import accumulate, chain

import numpy as np
from llguidance import LLMatcher
from llguidance.llamacpp import lltokenizer_from_vocab

from mindloft.core.calls import Schema, as_json
from mindloft.core.errors import ModelError
from mindloft.core.events import Output
from mindloft.core.workers.child import Channel
from mindloft.foundation import notation
from mindloft.foundation.engine import Shape
from mindloft.foundation.llama import native
from mindloft.foundation.llama.guessing import BatchCosts, Guesser

_SPACING = {"item_separator": ", ", "key_separator": ": ", "whitespace_flexible": False, "lenient": True}
_ROOM_TO_GUESS = 16
_ENDING = r"/\n{0,2}/"
"""Models close JSON with one token that holds the braces and a line break. Masking that token makes them pad
the last value instead."""


def grammar(shape: Shape) -> str:
    if shape.functions:
        return notation.grammar(shape.functions, shape.words, _json_rule)
    if shape.words:
        return f"start: {' | '.join(map(json.dumps, shape.words))}"
    if shape.pattern:
        return "start: /{}/".format(shape.pattern.replace("/", r"\/"))
    if shape.schema is not None:
        return f"start: value {_ENDING}\nvalue: {_json_rule(shape.schema)}"
    calls, rules = [], []
    for number, (name, schema) in enumerate(shape.calls.items()):
        head = f'{{"name": {as_json(name)}, "arguments": '
        calls.append(f"{as_json(head)} arguments_{number}")
        rules.append(f"arguments_{number}: {_json_rule(schema)}")
    return "\n".join([f'start: ({" | ".join(calls)}) "}}" {_ENDING}', *rules])


def _json_rule(schema: Schema) -> str:
    """A schema that cannot be compiled gives way to any object, and leaves the other tools as they are."""
    rule = f"%json {json.dumps(schema | {'x-guidance': _SPACING})}"
    failed, _ = LLMatcher.validate_grammar_with_warnings(LLMatcher.grammar_from_lark(f"start: {rule}"))
    return _json_rule({"type": "object"}) if failed else rule


class ConstrainedWriter:
    def __init__(self, model: native.Model, context: native.Context, costs: BatchCosts) -> None:
        self._costs = costs
        self._model = model
        self._context = context
        self._tokenizer = lltokenizer_from_vocab(model.vocabulary)
        self._space, self._comma, self._brace = (self._tokenizer.greedy_tokenize(each)[0] for each in " ,}")

    def write(
        self, shape: Shape, unread: list[int], most_tokens: int, channel: Channel
    ) -> tuple[str, int, bool]:
        """Always takes the likeliest token. Returns the text, its tokens, and whether it is whole.

        ``unread`` is the end of the prompt, which goes in one batch with what the grammar forces first.
        """
        context = self._context
        matcher = LLMatcher(self._tokenizer, LLMatcher.grammar_from_lark(grammar(shape)), log_level=0)
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        limit = min(most_tokens, context.size - len(context.tokens) - len(unread) - _ROOM_TO_GUESS)
        text, count, fresh = "", 0, _take_forced(matcher)
        unread, guesser = unread + fresh, Guesser(self._costs)
        while not matcher.is_error():
            piece = decoder.decode(b"".join(map(self._model.piece, fresh)))
            channel.emit(Output(piece, len(fresh)))
            text, count = text + piece, count + len(fresh)
            if matcher.is_stopped() or (shape.calls and matcher.is_accepting()):
                return text, count, True
            if count >= limit or channel.cancelled.is_set():
                return text, count, False
            fresh, token = self._advance(matcher, unread, guesser)
            if matcher.is_accepting() and self._model.ends_reply(token):
                return (
                    text + decoder.decode(b"".join(map(self._model.piece, fresh))),
                    count + len(fresh),
                    True,
                )
            matcher.consume_token(token)
            unread = [token, *_take_forced(matcher)]
            fresh += unread
        raise ModelError("The model could not be held to the required format.")

    def _advance(self, matcher: LLMatcher, unread: list[int], guesser: Guesser) -> tuple[list[int], int]:
        """Read ``unread`` and any guesses. Returns those that the model agreed with, and its next token.

        A pass costs little more for a few tokens than for one, and guessing never changes the text.
        """
        context = self._context
        if not unread:
            return [], self._pick(matcher, -1)
        while len(unread) > context.batch - _ROOM_TO_GUESS:
            context.read(unread[:_ROOM_TO_GUESS])
            unread = unread[_ROOM_TO_GUESS:]
        guesses: list[list[int]] = []
        if self._model.can_rewind:
            looked_up = guesser.guess([*context.tokens, *unread], len(unread), _ROOM_TO_GUESS)
            guesses = self._guess(matcher.deep_copy(), unread[-1]) or self._allowed(matcher, looked_up)
        ends = list(accumulate(map(len, [unread, *guesses])))
        start = len(context.tokens)
        agreed: list[int] = []
        with self._costs.timing(ends[-1]):
            context.read([*unread, *chain(*guesses)], logits_at=[end - 1 for end in ends])
        for end, guess in zip(ends, guesses, strict=False):
            if (token := self._pick(matcher, end - 1)) != guess[0]:
                context.keep(start + end)
                return agreed, token
            matcher.consume_tokens(guess)
            agreed += guess
        return agreed, self._pick(matcher, ends[-1] - 1)

    def _guess(self, matcher: LLMatcher, last: int) -> list[list[int]]:
        """The comma after a number that is not the last, and the space before one, with what each forces."""
        guesses: list[list[int]] = []
        for token, after in ((self._comma, rb"[1-9]\d?"), (self._space, rb'.*":')):
            likely = re.fullmatch(after, self._model.piece(last)) and not matcher.validate_tokens(
                [self._brace]
            )
            if likely and matcher.try_consume_tokens([token]):
                guesses.append([token, *_take_forced(matcher)])
                last = guesses[-1][-1]
        return guesses if sum(map(len, guesses)) <= _ROOM_TO_GUESS else []

    def _allowed(self, matcher: LLMatcher, tokens: list[int]) -> list[list[int]]:
        """As many of them as the grammar allows, each with what it forces."""
        guesses: list[list[int]] = []
        matcher = matcher.deep_copy() if tokens else matcher
        while tokens and not self._model.is_control(tokens[0]) and matcher.try_consume_tokens(tokens[:1]):
            guess = [tokens[0], *_take_forced(matcher)]
            if guess != tokens[: len(guess)]:
                break
            guesses.append(guess)
            tokens = tokens[len(guess) :]
        return guesses

    def _pick(self, matcher: LLMatcher, position: int) -> int:
        allowed = np.frombuffer(matcher.compute_logit_bias(), np.uint8)[: self._model.size]
        return int(np.where(allowed, self._context.logits(position), -np.inf).argmax())


def _take_forced(matcher: LLMatcher) -> list[int]:
    forced = matcher.compute_ff_tokens()
    matcher.consume_tokens(forced)
    return forced
