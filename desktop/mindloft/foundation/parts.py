"""The models and what runs them, built together."""

from functools import cached_property
from typing import TYPE_CHECKING

from mindloft.core.folders import Folders
from mindloft.foundation.adapters import Adapters
from mindloft.foundation.downloads import Downloads
from mindloft.foundation.encoders.encoders import Encoders
from mindloft.foundation.llama.snapshots import Snapshots
from mindloft.foundation.pool import Pool
from mindloft.foundation.residents import UNLOAD_AFTER, Residents
from mindloft.foundation.scheduler import Scheduler
from mindloft.foundation.senses.senses import Senses
from mindloft.store.database import Database
from mindloft.store.secrets import Secrets
from mindloft.store.settings import Settings

if TYPE_CHECKING:
    from mindloft.foundation.probing import Prober


class Foundation:
    def __init__(self, folders: Folders, database: Database, settings: Settings, budget: int) -> None:
        self.secrets = Secrets()
        self.pool = Pool(database, settings, folders.models, budget)
        self.downloads = Downloads()
        self.residents = Residents(Snapshots(folders.snapshots), Snapshots(folders.primers), budget, settings)
        settings.changed.listen(lambda key: self.residents.rest_later() if key == UNLOAD_AFTER.key else None)
        self.adapters = Adapters(database, folders.adapters)
        self.scheduler = Scheduler(self.pool, self.residents, self.downloads, self.secrets, self.adapters)
        self._settings = settings
        self.encoders = Encoders(folders.models)
        self.senses = Senses(folders.models)

    @cached_property
    def prober(self) -> "Prober":
        from mindloft.foundation.probing import Prober

        return Prober(self.pool, self.scheduler, self._settings)

    async def close(self) -> None:
        await self.encoders.close()
        await self.senses.close()
        await self.residents.close()
