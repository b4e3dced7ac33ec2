"""Finding the servers that are running on this computer. Nothing is sent but requests for lists."""

import asyncio
import os
from contextlib import suppress
from dataclasses import dataclass

from mindloft.core.errors import InputError
from mindloft.foundation.network import is_loopback
from mindloft.foundation.remote.details import Details
from mindloft.foundation.remote.probe import inquire, normalise_url, probe
from mindloft.foundation.remote.replies import ServedModel

USUAL_ADDRESSES = "127.0.0.1:11434,127.0.0.1:1234,127.0.0.1:1337,127.0.0.1:8080,127.0.0.1:8000"
"""Those of Ollama, LM Studio, Jan, llama.cpp and vLLM."""
_WAIT_S = 3.0
_MOST_MODELS = 40


@dataclass(frozen=True)
class Served:
    url: str
    model: ServedModel
    details: Details


async def served_nearby() -> list[Served]:
    """MINDLOFT_SERVERS replaces the addresses that are tried."""
    addresses = filter(None, os.environ.get("MINDLOFT_SERVERS", USUAL_ADDRESSES).split(","))
    answers = await asyncio.gather(*map(_chat_models_at, addresses))
    return [served for answer in answers for served in answer]


async def _chat_models_at(address: str) -> list[Served]:
    found = []
    with suppress(InputError, TimeoutError):
        if not is_loopback(url := normalise_url(address)):
            return []
        async with asyncio.timeout(_WAIT_S):
            offer = await probe(url, None)
            async with inquire(url, None) as inquiry:
                for model in offer.models[:_MOST_MODELS]:
                    found.append(Served(url, model, await inquiry.about(model)))
    return [served for served in found if served.details.chats]
