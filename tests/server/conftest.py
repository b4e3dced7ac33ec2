import openai
import pytest

from mindloft.server.hosting import hosting


@pytest.fixture
async def client(mind):
    async with (
        hosting(mind, 0) as address,
        openai.AsyncOpenAI(base_url=address.url, api_key=address.token, max_retries=0) as client,
    ):
        yield client
