"""The settings in a request to a server, less those that it has been found to refuse."""

from collections.abc import Set

from mindloft.foundation.abilities import Quirk
from mindloft.foundation.engine import Request

_OPTIONAL = (Quirk.NO_TEMPLATE_OPTIONS, Quirk.NO_STREAM_OPTIONS, Quirk.NO_EFFORT)


def settings_for(request: Request, quirks: Set[Quirk]) -> dict[str, object]:
    """llama.cpp and vLLM switch thinking off by the template; Ollama, OpenAI and Gemini by the effort."""
    limit = "max_completion_tokens" if Quirk.COMPLETION_TOKENS in quirks else "max_tokens"
    settings: dict[str, object] = {"stream": True, limit: request.max_tokens}
    if Quirk.NO_TEMPERATURE not in quirks:
        settings["temperature"] = request.temperature
    if Quirk.NO_STREAM_OPTIONS not in quirks:
        settings["stream_options"] = {"include_usage": True}
    if Quirk.NO_TEMPLATE_OPTIONS not in quirks:
        settings["chat_template_kwargs"] = {"enable_thinking": request.thinking}
    if Quirk.NO_EFFORT not in quirks and not request.thinking:
        settings["reasoning_effort"] = "low" if Quirk.SOME_EFFORT in quirks else "none"
    if request.tools:
        must_call = request.must_call and Quirk.CANNOT_INSIST not in quirks
        settings["tool_choice"] = "required" if must_call else "auto"
    return settings


def named_in(complaint: str, quirks: Set[Quirk]) -> set[Quirk]:
    """The new quirks that a refusal shows by naming a setting."""
    by_name = {
        "max_completion_tokens": Quirk.COMPLETION_TOKENS,
        "temperature": Quirk.NO_TEMPERATURE,
        "stream_options": Quirk.NO_STREAM_OPTIONS,
        "chat_template_kwargs": Quirk.NO_TEMPLATE_OPTIONS,
        "reasoning_effort": Quirk.NO_EFFORT if Quirk.SOME_EFFORT in quirks else Quirk.SOME_EFFORT,
    }
    return {quirk for name, quirk in by_name.items() if name in complaint and quirk not in quirks}


def next_guess(quirks: Set[Quirk]) -> set[Quirk]:
    """For a refusal that names none: first the effort, which some call by another name, then the rest."""
    return {Quirk.NO_EFFORT} - quirks or set(_OPTIONAL) - quirks
