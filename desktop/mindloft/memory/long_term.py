"""The parts of long-term memory, built together."""

from mindloft.core.events import Emit
from mindloft.core.folders import Folders
from mindloft.foundation.encoders.encoders import Encoders
from mindloft.foundation.senses.senses import Senses
from mindloft.memory.documents.intake import Intake
from mindloft.memory.documents.pictures import Pictures
from mindloft.memory.documents.search import DocumentSearch
from mindloft.memory.documents.shelves import Shelves
from mindloft.memory.documents.store import Documents
from mindloft.memory.index.index import Gate, Index
from mindloft.memory.memories import Memories
from mindloft.memory.recall import Recall
from mindloft.memory.tables.engine import Engine
from mindloft.memory.tables.files import RowFiles
from mindloft.memory.tables.store import Tables
from mindloft.memory.tables.views import Runner
from mindloft.store.database import Database
from mindloft.store.erasure import Erasure
from mindloft.store.settings import Settings


class LongTerm:
    def __init__(
        self,
        database: Database,
        memories: Memories,
        settings: Settings,
        erasure: Erasure,
        encoders: Encoders,
        senses: Senses,
        folders: Folders,
    ) -> None:
        self.memories = memories
        self.documents = Documents(database)
        self.tables = Tables(database)
        self.row_files = RowFiles(folders.tables, self.tables)
        self.engine = Engine()
        self.runner = Runner(self.engine, self.row_files)
        self.index = Index(folders.index, settings, encoders, [self.memories, self.documents])
        self.recall = Recall(self.memories, self.index, encoders)
        self.shelves = Shelves(database, self.documents, erasure)
        self.pictures = Pictures(database, self.documents, senses)
        self.intake = Intake(self.documents, self.index, self.pictures, senses, self.row_files)
        self.search = DocumentSearch(self.documents, self.index, encoders)

    async def catch_up(self, emit: Emit, gate: Gate | None = None) -> None:
        """Bring the record into step with the disk, and the index with the record."""
        await self.shelves.refresh()
        await self.row_files.sweep()
        await self.intake.read(
            [each for each in await self.documents.all() if not each.chat_id], emit, gate=gate
        )
        await self.index.catch_up(self.memories, emit, gate=gate)
        await self.index.catch_up(self.documents, emit, gate=gate)
