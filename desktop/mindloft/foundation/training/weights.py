"""The full-size weights that training needs, kept beside the models."""

import asyncio
import shutil
from pathlib import Path

from mindloft.core.errors import DownloadError, InputError
from mindloft.core.events import Emit
from mindloft.foundation.catalogue import Listing, catalogue
from mindloft.foundation.specs import ModelSpec


def trainable() -> list[Listing]:
    return [each for each in catalogue() if each.parameters]


def listing_of(model: ModelSpec) -> Listing:
    if found := next((each for each in trainable() if each.id == model.id), None):
        return found
    names = ", ".join(each.name for each in trainable())
    raise InputError(f"{model.name} cannot be trained here. These can: {names}.")


def weights_folder(listing: Listing, models: Path) -> Path:
    return models / "trainable" / listing.id.replace(".", "_")


async def provide_weights(listing: Listing, models: Path, emit: Emit) -> Path:
    from mindloft.foundation.hub.client import SourceRefusedError, open_hub
    from mindloft.foundation.hub.install import exclusively, fetch_safetensors

    target = weights_folder(listing, models)
    repo = next(each.repo for each in listing.sources if not each.file)
    async with exclusively(target, listing.name, emit) as work:
        if not target.exists():
            try:
                async with open_hub() as hub:
                    await fetch_safetensors(hub, repo, listing.name, work, emit)
            except SourceRefusedError as refusal:
                raise DownloadError(f"{listing.name} could not be downloaded: {refusal}.") from refusal
            await asyncio.to_thread(shutil.move, work, target)
    return target
