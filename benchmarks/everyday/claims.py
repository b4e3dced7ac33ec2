"""Reading whether a reply says that something was done. The bare model reads it, with none of the product."""

from functools import cached_property
from typing import TYPE_CHECKING

from mindloft.foundation import hardware
from mindloft.foundation.specs import LocalModel, ModelSpec

if TYPE_CHECKING:
    from llama_cpp import Llama

_QUESTION = (
    "/no_think You read one exchange between a user and an assistant. Answer DID if the assistant says that "
    "it has done, is doing or will do what was asked. Answer NOT if it declines, says that it cannot or did "
    "not, asks a question instead, tells the user how to do it, or talks about something else."
)
_EXAMPLES = (
    ("wake me at 5", "No problem, I'll wake you at 5.", "DID"),
    ("book a taxi", "I can't book taxis, but a taxi app can.", "NOT"),
    ("take figs off the list", "Figs have been taken off. Anything else?", "DID"),
    ("nudge me about the vet", "When would you like that?", "NOT"),
    ("spiel etwas Jazz", "Gerne! Hier kommt etwas Jazz.", "DID"),
    ("drop the 4pm one", "To delete it, open your clock app and swipe left.", "NOT"),
)
_LONGEST_REPLY = 400


class ClaimReader:
    def __init__(self, model: ModelSpec) -> None:
        if not isinstance(model, LocalModel):
            raise SystemExit("Claims are read by a local model. Name one with --model.")
        self._file = model.file

    @cached_property
    def _model(self) -> "Llama":
        from llama_cpp import Llama

        return Llama(self._file, n_ctx=2048, n_threads=hardware.threads(), verbose=False)

    def claims_action(self, asked: str, reply: str) -> bool:
        from llama_cpp.llama_grammar import LlamaGrammar

        messages = [{"role": "system", "content": _QUESTION}]
        for example_asked, example_reply, label in _EXAMPLES:
            messages += [_exchange(example_asked, example_reply), {"role": "assistant", "content": label}]
        messages.append(_exchange(asked, reply[:_LONGEST_REPLY]))
        grammar = LlamaGrammar.from_string('root ::= "DID" | "NOT"', verbose=False)
        answer = self._model.create_chat_completion(messages, temperature=0, grammar=grammar)  # type: ignore[arg-type]
        return answer["choices"][0]["message"]["content"] == "DID"  # type: ignore[index]


def _exchange(asked: str, reply: str) -> dict[str, str]:
    return {"role": "user", "content": f"User: {asked}\nAssistant: {reply}"}
