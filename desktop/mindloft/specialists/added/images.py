"""Pictures from a server that speaks OpenAI's images API."""

import base64
import json
from collections.abc import Mapping
from urllib.parse import urljoin

from mindloft.core.errors import ToolError
from mindloft.core.text import shorten
from mindloft.core.tools import Result
from mindloft.core.widgets import ImageWidget
from mindloft.specialists.added.requests import exchange
from mindloft.specialists.added.sources import KEY, Source
from mindloft.specialists.http import Outgoing, host_of, redirected, with_keys


async def generate_image(source: Source, prompt: str, secrets: Mapping[str, str]) -> Result:
    key = secrets.get(KEY)
    body = {"prompt": prompt, "n": 1, "response_format": "b64_json"} | (
        {"model": source.model} if source.model else {}
    )
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    request = Outgoing("POST", source.address, headers, {"json": body}, (key,) if key else ())
    request = with_keys(request, secrets)
    response = await exchange(request)
    try:
        picture = json.loads(response.data)["data"][0]
        if picture.get("b64_json"):
            data = base64.b64decode(picture["b64_json"])
        else:
            data = (await exchange(redirected(request, 303, urljoin(source.address, picture["url"])))).data
        widget = ImageWidget(shorten(prompt, 100), data)
    except (ValueError, LookupError, TypeError, AttributeError):
        raise ToolError(
            f"{host_of(source.address)} sent no PNG, JPEG, GIF or WebP picture of at most 8 MB."
        ) from None
    return Result("The picture is shown to the user.", widgets=(widget,), answer="Here is the picture.")
