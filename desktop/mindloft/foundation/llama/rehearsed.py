"""What the model wrote for a draft, kept in memory in case the message is sent as it stands."""

from collections.abc import Hashable

from msgspec.structs import replace

from mindloft.core.events import Emit, Output, Prompted
from mindloft.core.thought import Span
from mindloft.foundation.engine import Completion, Request

_MOST_KEPT = 6


def is_repeatable(request: Request) -> bool:
    """Under a grammar the likeliest token is taken, so that the same prompt gets the same answer."""
    return request.shape is not None and bool(request.max_tokens) and not request.pictures


def _key(request: Request) -> Hashable:
    """Without the texts' sources, since a draft has no id yet."""
    thought = tuple((entry.role, entry.text) for entry in request.thought)
    return thought, repr(replace(request, thought=(), draft="", cache_key=""))


class Rehearsed:
    def __init__(self) -> None:
        self._kept: dict[Hashable, tuple[Completion, tuple[Span, ...]]] = {}

    def keep(self, request: Request, completion: Completion, spans: tuple[Span, ...]) -> None:
        self._kept[_key(request)] = completion, spans
        if len(self._kept) > _MOST_KEPT:
            del self._kept[next(iter(self._kept))]

    def holds(self, request: Request) -> bool:
        return bool(self._kept) and _key(request) in self._kept

    def replay(self, request: Request, emit: Emit) -> Completion:
        """The trace gets the sent message's own segments, by whose sources it is erased."""
        completion, spans = self._kept[_key(request)] if request.draft else self._kept.pop(_key(request))
        sent = {(part.section, part.text): part for entry in request.thought for part in entry.segments}
        segments = [sent.get((span.segment.section, span.segment.text), span.segment) for span in spans]
        pairs = zip(segments, spans, strict=True)
        emit(Prompted(tuple(Span(segment, span.tokens, span.tokens) for segment, span in pairs)))
        emit(Output(completion.text, completion.tokens))
        return replace(completion, read_s=0.0, write_s=0.0)

    def clear(self) -> None:
        self._kept.clear()
