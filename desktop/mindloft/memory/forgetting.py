"""Forgetting. A memory goes with the copies that Mindloft made of it, in backups too. Whatever else holds
its words is listed, and goes only if the user chooses it.
"""

import sqlite3
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from mindloft.core.errors import InputError
from mindloft.memory.eraser import fact_of
from mindloft.memory.memories import Memory, select
from mindloft.memory.wording import FactWording
from mindloft.store.database import Database, Repository, transaction
from mindloft.store.erasure import Erasure, Removal
from mindloft.store.holders import Eraser, Fact
from mindloft.store.rows import IN_LIST, as_list
from mindloft.store.sweep import Holder, Sweep


@dataclass(frozen=True)
class Order:
    memory: Memory | None = None
    texts: Sequence[str] = ()
    """Words to look for besides, such as those of a memory that has already been forgotten."""
    with_messages: bool = False
    also: Collection[str] = ()
    """The keys of the holders that the user chose."""


@dataclass(frozen=True)
class Outcome:
    texts: Sequence[str]
    """What was looked for."""
    remaining: Sequence[Holder]


class Forgetting(Repository):
    def __init__(self, database: Database, erasure: Erasure, erasers: Sequence[Eraser]) -> None:
        super().__init__(database)
        self._erasure = erasure
        self._erasers = erasers

    async def preview(self, order: Order) -> list[Holder]:
        """What would remain if the user chose nothing. Raises InputError for a choice not on offer."""
        found: list[list[Holder]] = []
        bare = replace(order, with_messages=False, also=())
        await self._erasure.rehearse(self._removal(bare, await self._facts(bare), found))
        holders = _merged(found)
        for key in set(order.also) - {holder.key for holder in holders}:
            if not await self._can_blank(key):
                raise InputError(f"“{key}” is not among the things that hold it. Nothing was erased.")
        return holders

    async def carry_out(self, order: Order) -> Outcome:
        found: list[list[Holder]] = []
        facts = await self._facts(order)
        await self._erasure.erase(self._removal(order, facts, found), derived=True)
        return Outcome(_texts(order, facts), _merged(found))

    @transaction
    def _can_blank(self, db: sqlite3.Connection, key: str) -> bool:
        return Sweep(db, self._erasers).can_blank(key)

    def _removal(self, order: Order, facts: Sequence[Fact], found: list[list[Holder]]) -> Removal:
        """It adds to ``found`` what remains in each database that it is run on."""
        wording = FactWording(_texts(order, facts))

        def remove(db: sqlite3.Connection) -> None:
            sweep = Sweep(db, self._erasers)
            trail = sweep.trace(facts, wording)
            sweep.follow(trail)
            if order.with_messages:
                sweep.erase_linked(trail)
            sweep.erase_chosen(trail, order.also)
            found.append(sweep.holders(trail))

        return remove

    @transaction
    def _facts(self, db: sqlite3.Connection, order: Order) -> list[Fact]:
        """Another memory that the user chose is forgotten as fully as the first."""
        chosen = select(db, f"WHERE 'memory:' || id {IN_LIST}", as_list(order.also))
        memories = [order.memory, *chosen] if order.memory else chosen
        return Sweep(db, self._erasers).with_duplicates([fact_of(memory) for memory in memories])


def _texts(order: Order, facts: Sequence[Fact]) -> list[str]:
    return [*order.texts, *(fact.text for fact in facts)]


def _merged(found: Sequence[Sequence[Holder]]) -> list[Holder]:
    """The last of ``found`` is from the database itself, and the others from its backups."""
    *in_backups, current = found
    holders = {holder.key: holder for holder in current}
    for backup in reversed(in_backups):
        for holder in backup:
            holders.setdefault(holder.key, replace(holder, only_in_backups=True))
    return list(holders.values())
