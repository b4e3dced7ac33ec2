"""From segments to tokens, keeping text as text and reusing what the model has already read."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate
from typing import Protocol

from mindloft.core.thought import Section, Segment, Span


class Vocabulary(Protocol):
    def tokenize(self, text: bytes, special: bool) -> list[int]: ...

    def piece(self, token: int) -> bytes: ...

    def is_control(self, token: int) -> bool: ...


def encode(vocabulary: Vocabulary, segments: Sequence[Segment]) -> list[int]:
    """Tokenize a prompt as llama.cpp would, except that only the template can supply control tokens."""
    tokens: list[int] = []
    run = b""
    for segment in segments:
        text = segment.text.encode()
        if segment.section is Section.TEMPLATE:
            for token in filter(vocabulary.is_control, vocabulary.tokenize(text, special=True)):
                before, _, text = text.partition(vocabulary.piece(token))
                tokens += [*encode_text(vocabulary, run + before), token]
                run = b""
        run += text
    return tokens + encode_text(vocabulary, run)


def encode_text(vocabulary: Vocabulary, text: bytes) -> list[int]:
    """Even when told not to, llama.cpp matches added tokens such as ``<tool_call>``. Spell those out."""
    tokens: list[int] = []
    for token in vocabulary.tokenize(text, special=False):
        if vocabulary.is_control(token):
            piece = vocabulary.piece(token)
            tokens += vocabulary.tokenize(piece[:1], special=False) + encode_text(vocabulary, piece[1:])
        else:
            tokens.append(token)
    return tokens


def reuse(vocabulary: Vocabulary, cached: Sequence[int], prompt: Sequence[int]) -> tuple[list[int], int]:
    """Respell ``prompt`` to start with as much of ``cached`` as says the same; return it and that length.

    A model does not always write a word in the tokens that the tokenizer would choose. Comparing tokens would
    then read the rest of its reply again, so this compares bytes.
    """

    def spelling(token: int) -> bytes:
        return b"\xff%d\xff" % token if vocabulary.is_control(token) else vocabulary.piece(token)

    agreed = (0, 0)
    old = new = 0
    old_bytes = new_bytes = b""
    while (old_bytes or old < len(cached)) and (new_bytes or new < len(prompt)):
        if not old_bytes:
            old_bytes, old = spelling(cached[old]), old + 1
        if not new_bytes:
            new_bytes, new = spelling(prompt[new]), new + 1
        shared = min(len(old_bytes), len(new_bytes))
        if old_bytes[:shared] != new_bytes[:shared]:
            break
        old_bytes, new_bytes = old_bytes[shared:], new_bytes[shared:]
        if not old_bytes and not new_bytes:
            agreed = (old, new)
    return [*cached[: agreed[0]], *prompt[agreed[1] :]], agreed[0]


def attribute(
    vocabulary: Vocabulary, segments: Sequence[Segment], tokens: Sequence[int], cached: int
) -> tuple[Span, ...]:
    """Count each token towards the segment in which it ends."""
    texts = [segment.text.encode() for segment in segments]
    whole, ends = b"".join(texts), list(accumulate(map(len, texts)))
    counts = [[0, 0] for _ in segments]
    position = 0
    for index, token in enumerate(tokens):
        piece = vocabulary.piece(token)
        # SentencePiece adds a space of its own after a control token.
        position += len(piece) if whole.startswith(piece, position) else len(piece.removeprefix(b" "))
        count = counts[min(bisect_left(ends, position), len(ends) - 1)]
        count[0] += 1
        count[1] += index < cached
    return tuple(Span(segment, *count) for segment, count in zip(segments, counts, strict=True))
