"""What happened in a turn, folded from its events."""

from msgspec import Struct

from mindloft.core.events import CallStarted, Event, Output, Prompted, Step
from mindloft.core.thought import Span, Thought


class Call(Struct):
    """One use of a model."""

    task: str
    model: str
    remote: bool
    spans: tuple[Span, ...] = ()
    estimated: bool = False
    output: str = ""
    generated_tokens: int = 0
    thought: Thought = ()
    """Before the model's template was applied, so that it can be edited and run again."""

    @property
    def prompt(self) -> str:
        return "".join(span.segment.text for span in self.spans)

    @property
    def prompt_tokens(self) -> int:
        return sum(span.tokens for span in self.spans)

    @property
    def cached_tokens(self) -> int:
        return sum(span.cached for span in self.spans)


class Usage(Struct, frozen=True):
    prompt_tokens: int
    evaluated_tokens: int
    generated_tokens: int
    model_calls: int
    first_token_s: float
    total_s: float


class Trace(Struct):
    steps: list[Step] = []
    calls: list[Call] = []
    first_token_s: float = 0.0
    total_s: float = 0.0

    def record(self, event: Event) -> None:
        match event:
            case Step():
                self.steps.append(event)
            case CallStarted():
                self.calls.append(Call(event.task, event.model, event.remote, thought=event.thought))
            case Prompted():
                self.calls[-1].spans = event.spans
                self.calls[-1].estimated = event.estimated
            case Output():
                self.calls[-1].output += event.text
                self.calls[-1].generated_tokens += event.tokens

    @property
    def usage(self) -> Usage:
        prompt_tokens = sum(call.prompt_tokens for call in self.calls)
        return Usage(
            prompt_tokens=prompt_tokens,
            evaluated_tokens=prompt_tokens - sum(call.cached_tokens for call in self.calls),
            generated_tokens=sum(call.generated_tokens for call in self.calls),
            model_calls=len(self.calls),
            first_token_s=round(self.first_token_s, 3),
            total_s=round(self.total_s, 3),
        )
