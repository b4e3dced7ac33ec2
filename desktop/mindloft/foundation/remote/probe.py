"""Checking a server before it joins the pool."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from urllib.parse import urlsplit

import httpx2
import msgspec

from mindloft.core.errors import InputError
from mindloft.foundation.bodies import read_body
from mindloft.foundation.network import Purpose, is_loopback, open_client
from mindloft.foundation.remote.details import Inquiry
from mindloft.foundation.remote.engine import describe_refusal
from mindloft.foundation.remote.replies import ModelList, ServedModel, quote_error

_WAIT_S = 15.0


@dataclass(frozen=True)
class Offer:
    url: str
    models: list[ServedModel]


def normalise_url(text: str) -> str:
    """Accept the address as people paste it: with no scheme, no ``/v1``, or a whole endpoint."""
    text = text.strip()
    try:
        parts = urlsplit(text if "://" in text else f"http://{text}")
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        httpx2.URL(parts.geturl())
    except (ValueError, httpx2.InvalidURL):
        valid = False
    if not valid or re.search(r"\s", text):
        raise InputError("That is not a server address. It should look like http://localhost:8080/v1.")
    if parts.username or parts.password or parts.query:
        raise InputError(
            "Give the key separately, not in the address, so that it can be kept in the keyring."
        )
    path = re.sub(r"/(chat/completions|models)$", "", parts.path.rstrip("/")) or "/v1"
    return f"{parts.scheme}://{parts.netloc}{path}"


@asynccontextmanager
async def inquire(url: str, key: str | None) -> AsyncIterator[Inquiry]:
    async with await open_client(url, Purpose.MODEL, key, _WAIT_S, local=is_loopback(url)) as client:
        yield Inquiry(client, url, key)


async def probe(address: str, key: str | None) -> Offer:
    """List a server's models. Nothing from any chat is sent."""
    url = normalise_url(address)
    if key and not (key.isascii() and key.isprintable()):
        raise InputError("That key has characters that a key cannot have. Copy it again.")
    try:
        async with await open_client(url, Purpose.MODEL, key, _WAIT_S, local=is_loopback(url)) as client:
            response = await client.send(client.build_request("GET", f"{url}/models"), stream=True)
            body = await read_body(response)
    except httpx2.HTTPError as error:
        raise InputError(
            f"Nothing answers at {url}. Check the address, and that the server is running."
        ) from error
    if not response.is_success:
        refusal = describe_refusal(response.status_code, quote_error(body, key), key)
        raise InputError(f"The server at {url} {refusal}")
    try:
        models = msgspec.json.decode(body, type=ModelList).data
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise InputError(f"{url} is not an OpenAI-compatible server: it did not list its models.") from None
    if not models:
        raise InputError(f"The server at {url} has no models. Download or load one in its own app.")
    return Offer(url, models)
