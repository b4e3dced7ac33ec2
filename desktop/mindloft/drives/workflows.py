"""Workflows: steps that the user wrote, or kept from a goal, to be followed without planning.

They are stored, so new fields need defaults. In any text, ``{name}`` stands for an input or a result.
"""

import re
import sqlite3
from collections.abc import Mapping

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from mindloft.core.calls import Arguments, as_json
from mindloft.core.changes import Notifier
from mindloft.core.errors import InputError
from mindloft.core.text import clean
from mindloft.drives.goals import LONGEST_GOAL, MOST_TASKS, REFERENCE, Condition
from mindloft.store.database import Database, Repository, transaction

ITEM = "item"
LONGEST_NAME, MOST_INPUTS, MOST_BYTES = 60, 12, 200_000
_NAME = re.compile(r"[A-Za-z](?:_?[A-Za-z0-9]){0,40}")


class Input(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    example: str = ""


class Step(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    tool: str
    """A tool's name, or ``ask_model``, ``ask_user`` or ``answer``."""
    arguments: Arguments = {}
    name: str = ""
    """By which later steps use its result."""
    when: Condition | None = None
    each: str = ""
    """The input or result over whose lines it repeats. Neighbours with the same one form one loop."""


class Workflow(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    steps: tuple[Step, ...]
    inputs: tuple[Input, ...] = ()
    text: str = ""
    """A request that starts it."""
    as_tool: bool = False
    learned: bool = False
    """Whether a model planned it. If so, every replay is reviewed, and gives way to planning if it fails."""
    corrections: str = ""
    """What the user added to the request while teaching it."""

    @property
    def examples(self) -> dict[str, str]:
        return {each.name: each.example for each in self.inputs}

    def request(self, values: Mapping[str, str]) -> str:
        return with_values(self.text, values) or f"Run the workflow “{self.name}”."


def with_values(template: str, values: Mapping[str, str]) -> str:
    return REFERENCE.sub(lambda match: values.get(match[1], match[0]), template)


def _tidied(name: str) -> str:
    return " ".join(clean(name).split())


def check(workflow: Workflow) -> None:
    """Raises InputError, naming the step at fault."""
    if not 0 < len(_tidied(workflow.name)) <= LONGEST_NAME:
        raise InputError(f"A workflow's name needs between 1 and {LONGEST_NAME} characters.")
    if not 0 < len(workflow.steps) <= MOST_TASKS or len(workflow.inputs) > MOST_INPUTS:
        raise InputError(f"A workflow has 1 to {MOST_TASKS} steps, and up to {MOST_INPUTS} inputs.")
    if len(workflow.text) > LONGEST_GOAL or len(msgspec.json.encode(workflow)) > MOST_BYTES:
        raise InputError(
            f"A workflow can take {MOST_BYTES:,} bytes, and its request {LONGEST_GOAL:,} characters."
        )
    names = [each.name for each in workflow.inputs]
    own_steps = () if workflow.learned else workflow.steps  # A learned one's are reviewed as a plan.
    for name in [*names, *(each.name for each in own_steps if each.name)]:
        if not _NAME.fullmatch(name) or names.count(name) > 1 or name == ITEM:
            raise InputError(
                f"“{name}” cannot name an input or a result. Use letters, digits and single underscores, "
                f"give each input its own name, and leave “{ITEM}” to loops."
            )
    for number, step in enumerate(own_steps, 1):
        used = REFERENCE.findall(as_json([step.arguments, msgspec.to_builtins(step.when)]))
        strays = [each for each in used if each not in names and not (each == ITEM and step.each)]
        if stray := next(iter([step.each] * (step.each not in ("", *names)) + strays), ""):
            raise InputError(f"Step {number} uses {{{stray}}}, which no input or earlier step gives.")
        names.append(step.name)


class Workflows(Repository):
    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self.changed: Notifier[None] = Notifier()

    @transaction
    def all(self, db: sqlite3.Connection) -> list[Workflow]:
        found = db.execute("SELECT body FROM workflows ORDER BY name")
        return [msgspec.json.decode(body, type=Workflow) for (body,) in found]

    async def get(self, name: str) -> Workflow:
        if found := [each for each in await self.all() if each.name.casefold() == _tidied(name).casefold()]:
            return found[0]
        raise InputError(f"There is no workflow called “{name}”.")

    @transaction
    def save(self, db: sqlite3.Connection, workflow: Workflow, replacing: str = "") -> None:
        check(workflow := replace(workflow, name=_tidied(workflow.name)))
        db.execute("DELETE FROM workflows WHERE name = ?", (_tidied(replacing),))
        if any(
            name.casefold() == workflow.name.casefold()
            for (name,) in db.execute("SELECT name FROM workflows")
        ):
            raise InputError(f"There is already a workflow called “{workflow.name}”.")
        db.execute(
            "INSERT INTO workflows VALUES (?, ?)", (workflow.name, msgspec.json.encode(workflow).decode())
        )
        self._database.notify_after_commit(self.changed, None)

    async def remove(self, name: str) -> None:
        row = ((await self.get(name)).name,)
        await self._database.run(lambda db: db.execute("DELETE FROM workflows WHERE name = ?", row).close())
        self.changed.notify(None)
