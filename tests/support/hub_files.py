import asyncio

from mindloft.foundation.hub.client import open_hub
from tests.conftest import USER_MODELS


def fetch(repo, names):
    """Files of a real model, kept in the user's cache. Call it from a fixture wider than one test."""
    folder = USER_MODELS.parent / "test-files" / repo

    async def download():
        async with open_hub() as hub:
            for file in await hub.list_files(repo):
                if file.path in names:
                    (folder / file.path).parent.mkdir(parents=True, exist_ok=True)
                    await hub.download(repo, file, folder / file.path, lambda _: None)

    if not all((folder / name).exists() for name in names):
        asyncio.run(download())
    return folder
