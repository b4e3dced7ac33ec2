"""Reading a whole HTTP body, which may be endless or unpack to any size."""

import httpx2

from mindloft.core.text import format_size

MOST_BYTES = 50_000_000


async def read_body(response: httpx2.Response) -> bytes:
    """For a streamed response. Past the limit it fails as a damaged body does."""
    body = bytearray()
    async for block in response.aiter_bytes():
        body += block
        if len(body) > MOST_BYTES:
            await response.aclose()
            raise httpx2.DecodingError(f"The answer is larger than {format_size(MOST_BYTES)}.")
    return bytes(body)
