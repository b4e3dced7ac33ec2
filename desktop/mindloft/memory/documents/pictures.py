"""The pictures among the documents: a copy of each, what it says and shows, and which are alike."""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass

from mindloft.core.events import Emit
from mindloft.foundation.senses.senses import Senses
from mindloft.memory.documents.store import Document, Documents, select
from mindloft.memory.readers.jobs import Parsed
from mindloft.store.database import Database, Repository, transaction
from mindloft.store.rows import IN_LIST, as_list

_MANY_WORDS = 8
ALIKE = 0.5
"""The least cosine at which two pictures count as similar."""


@dataclass(frozen=True)
class Picture:
    jpeg: bytes
    text: str
    """As OCR read it."""
    description: str = ""
    likeness: bytes = b""

    @property
    def is_writing(self) -> bool:
        """Whether it is a receipt or the like, at which a small vision model would only guess."""
        return len(self.text.split()) >= _MANY_WORDS

    @property
    def words(self) -> str:
        return "\n".join(filter(None, [self.description, self.text])) or "A picture with no text in it."


class Pictures(Repository):
    def __init__(self, database: Database, documents: Documents, senses: Senses) -> None:
        super().__init__(database)
        self._documents = documents
        self._senses = senses

    @transaction
    def get(self, db: sqlite3.Connection, document_id: str) -> Picture | None:
        query = "SELECT jpeg, text, description, likeness FROM pictures WHERE document_id = ?"
        return Picture(*row) if (row := db.execute(query, (document_id,)).fetchone()) else None

    @transaction
    def attached(self, db: sqlite3.Connection, chat_id: str, name: str) -> bytes | None:
        query = "SELECT jpeg FROM pictures JOIN documents ON id = document_id WHERE chat_id = ? AND name = ?"
        return bytes(row[0]) if (row := db.execute(query, (chat_id, name)).fetchone()) else None

    async def keep(self, document_id: str, stamp: str, picture: Picture) -> None:
        row = (picture.jpeg, picture.text, picture.description, picture.likeness, document_id)
        put = "REPLACE INTO pictures SELECT id, ?, ?, ?, ? FROM documents WHERE id = ?"
        await self._database.run(lambda db: db.execute(put, row).close())
        await self._documents.keep_reading(document_id, stamp, Parsed([picture.words]))

    async def studied(self, picture: Picture, emit: Emit) -> Picture:
        """With all that it can be found by."""
        description = picture.description or await self._senses.look(picture.jpeg, "", emit)
        if picture.is_writing:  # Past its first sentence, the model makes up what the writing says.
            description = description.partition(". ")[0].rstrip(".") + "."
        likeness = picture.likeness or await self._senses.likeness(picture.jpeg, emit)
        return Picture(picture.jpeg, picture.text, description, likeness)

    async def similar(
        self, jpeg: bytes, scopes: Sequence[str] | None, emit: Emit
    ) -> list[tuple[Document, float]]:
        """The likest first."""
        import numpy as np

        if not (known := await self._known(scopes)):
            return []
        wanted = np.frombuffer(await self._senses.likeness(jpeg, emit), np.float32)
        scored = [
            (each, round(float(np.frombuffer(vector, np.float32) @ wanted), 3)) for each, vector in known
        ]
        return sorted((each for each in scored if each[1] > ALIKE), key=lambda each: -each[1])

    @transaction
    def _known(self, db: sqlite3.Connection, scopes: Sequence[str] | None) -> list[tuple[Document, bytes]]:
        vectors = dict(db.execute("SELECT document_id, likeness FROM pictures WHERE length(likeness)"))
        found = select(db, f"WHERE id {IN_LIST}", as_list(vectors))
        return [(each, vectors[each.id]) for each in found if scopes is None or each.scope in scopes]
