"""The files that hold documents' rows: a folder for each document, and in it a file for each table."""

import asyncio
import shutil
from dataclasses import dataclass
from pathlib import Path

from mindloft.memory.tables.model import Table
from mindloft.memory.tables.store import StoredTable, Tables


@dataclass(frozen=True)
class RowFiles:
    folder: Path
    tables: Tables

    def source(self, stored: StoredTable) -> str | Table:
        """What the engine is given for a table."""
        return (
            str(self.folder / str(stored.document_id) / stored.rows_file)
            if stored.rows_file
            else stored.table
        )

    def is_missing(self, stored: StoredTable) -> bool:
        source = self.source(stored)
        return isinstance(source, str) and not Path(source).is_file()

    async def sweep(self) -> None:
        """Delete the rows of documents that are gone. Listing first spares one that arrives meanwhile."""
        present = await asyncio.to_thread(lambda: list(self.folder.glob("*")))
        known = await self.tables.counts()
        for folder in present:
            if folder.name not in known and folder.is_dir():
                await asyncio.to_thread(shutil.rmtree, folder)

    async def tidy(self, document_id: str) -> None:
        """Delete what earlier readings of a document left."""
        wanted = {stored.rows_file for stored in await self.tables.of_document(document_id)}
        for file in (self.folder / document_id).glob("*"):
            if file.name not in wanted:
                file.unlink(missing_ok=True)
