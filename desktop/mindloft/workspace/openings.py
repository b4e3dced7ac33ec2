"""Reading fixed openings at idle, so that no first request waits for one. Only those that may be needed."""

from mindloft.core.prompts import opening
from mindloft.foundation.options import Task
from mindloft.foundation.residents import Lease
from mindloft.foundation.scheduler import Assignment, Caller, Scheduler
from mindloft.memory.long_term import LongTerm
from mindloft.specialists.workshop import Workshop
from mindloft.workspace.policies.guided import read_opening

_FOR_DOCUMENTS = ("searching.rewording",)
_FOR_TABLES = ("tables.statement", "tables.listing", "tables.picking", "tables.sorting")
_FOR_FOLDERS = tuple(
    f"desk.{entry}"
    for entry in ("kind", "job", "except", "type", "meant", "move", "sort", "workbook", "changing")
)


async def read_openings(
    scheduler: Scheduler, caller: Caller, workshop: Workshop, long_term: LongTerm, *, is_guided: bool
) -> None:
    wanted = [
        *(_FOR_DOCUMENTS if await long_term.documents.all() else ()),
        *(_FOR_TABLES if await long_term.tables.exist() else ()),
        *(_FOR_FOLDERS if await workshop.permissions.any_folder() else ()),
    ]

    async def read(assignment: Assignment) -> None:
        engine = assignment.engine
        if is_guided:
            await read_opening(assignment, await workshop.toolbox.all())
        for fixed in map(opening, wanted):
            if isinstance(engine, Lease) and await engine.measure(fixed, False) < engine.context:
                await engine.prime_once(fixed)

    await scheduler.run(Task.ACT, caller, read)
