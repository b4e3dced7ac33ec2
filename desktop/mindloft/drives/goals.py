"""A goal, its tasks (the short-term drives) and the Monitor's rulings on them. All of it is stored."""

import re
import time
import uuid
from typing import Literal

from msgspec import Struct, field

from mindloft.core.calls import Arguments
from mindloft.core.errors import InputError

State = Literal["working", "asking", "proposed", "paused", "confirming", "done", "failed", "stopped"]
TaskState = Literal["waiting", "started", "done", "failed", "skipped"]
Verdict = Literal["go on", "next sub-task", "replan", "ask the user", "stop"]
CheckKind = Literal["file exists", "contains", "row count", "test passes", "value came from a tool"]
Test = Literal[
    "contains", "does not contain", "is", "is not", "is over", "is under", "is empty", "is not empty"
]

REFERENCE = re.compile(r"\{([a-z_]\w*)\}", re.IGNORECASE)
ENDED: tuple[State, ...] = ("done", "failed", "stopped")
LONGEST_GOAL, LONGEST_TASK, MOST_TASKS = 4000, 300, 40


def _new_id() -> str:
    return uuid.uuid4().hex


class Check(Struct):
    """Declared with the plan. ``{name}`` in its texts stands for an earlier task's result."""

    kind: CheckKind
    subject: str
    """A path. With none, the files that the task reports."""
    expected: str = ""
    words: str = ""
    passed: bool | None = None


class Condition(Struct, frozen=True, forbid_unknown_fields=True):
    value: str
    test: Test
    other: str = ""


class Task(Struct):
    text: str
    tool: str = ""
    """Empty until the user's own words have been planned."""
    arguments: Arguments = {}
    name: str = ""
    """By which later tasks use its result."""
    uses: tuple[str, ...] = ()
    line: str = ""
    """As the planner wrote it."""
    reason: str = ""
    checks: list[Check] = []
    unchecked: str = ""
    """Why no check can vouch for it, if none can."""
    state: TaskState = "waiting"
    """A side effect is marked as started before it is made, so that a crash never repeats it."""
    result: str = ""
    when: Condition | None = None
    each: str = ""
    """The last two are a workflow's condition and loop."""
    id: str = field(default_factory=_new_id)


class Ruling(Struct, frozen=True):
    verdict: Verdict
    reason: str
    step: int


class Budget(Struct):
    steps: int = 0
    seconds: float = 0.0
    tokens: int = 0


class Goal(Struct):
    chat_id: str
    text: str
    limits: Budget
    spent: Budget = field(default_factory=Budget)
    state: State = "working"
    tasks: list[Task] = []
    rulings: list[Ruling] = []
    criticisms: list[str] = []
    plans: list[str] = []
    """Each one tried since the user last spoke, by which repetition is noticed."""
    effects: list[str] = []
    """A digest of each finished side effect."""
    doubts: list[str] = []
    """Why the checks alone cannot show it to be done."""
    outcome: str = ""
    show_plan: bool = False
    learn: bool = False
    folders: list[str] = []
    allow: list[str] = []
    hosts: list[str] = []
    """The last three were granted for this goal alone, and hold until it ends."""
    contacted: set[str] = set()
    """The hosts that it has been let through to."""
    read_outside: bool | None = None
    """Whether it has read what strangers may have written. None if it was saved with no record of that."""
    relayed: bool = False
    """Whether another agent worded it."""
    chain: tuple[str, ...] = ()
    request: str = ""
    """Its text before the user corrected anything."""
    workflow: str = ""
    """Whose steps it is following."""
    fixed: bool = False
    """Whether those are the user's own, which are never replanned."""
    inputs: dict[str, str] = {}
    id: str = field(default_factory=_new_id)
    created_at: float = field(default_factory=time.time)

    @property
    def ended(self) -> bool:
        return self.state in ENDED

    @property
    def waiting(self) -> list[Task]:
        return [each for each in self.tasks if each.state == "waiting"]

    @property
    def finished(self) -> list[Task]:
        return [each for each in self.tasks if each.state == "done"]

    def next_task(self) -> Task | None:
        """The first that waits and has its inputs, so that reordering cannot starve one."""
        waiting = self.waiting[:1] if self.fixed else self.waiting
        known = {each.name for each in self.finished}
        return next((each for each in waiting if set(each.uses) <= known), waiting[0] if waiting else None)

    def add_task(self, text: str) -> None:
        if self.ended or len(self.tasks) >= MOST_TASKS:
            raise InputError(f"A goal takes up to {MOST_TASKS} tasks, until it ends.")
        self.tasks.append(Task(_checked(text), reason="You added it."))
        self.state = "paused" if self.state == "confirming" else self.state

    def edit_task(self, task: Task, text: str) -> None:
        if (text := _checked(text)) != task.text:
            self.tasks[self._position(task)] = Task(text, name=task.name, reason="You reworded it.")
            self.doubt("You changed the plan.")

    def remove_task(self, task: Task) -> None:
        del self.tasks[self._position(task)]
        self.doubt("You changed the plan.")

    def move_task(self, task: Task, by: int) -> None:
        position = self._position(task)
        if 0 <= position + by < len(self.tasks) and self.tasks[position + by].state == "waiting":
            self.tasks.insert(position + by, self.tasks.pop(position))

    def doubt(self, reason: str) -> None:
        self.doubts += [reason] * (reason not in self.doubts)

    def _position(self, task: Task) -> int:
        if self.ended or task not in self.waiting:
            raise InputError("That task has already been carried out or replaced.")
        return self.tasks.index(task)


def _checked(text: str) -> str:
    if not 0 < len(text := " ".join(text.split())) <= LONGEST_TASK:
        raise InputError(f"A task needs between 1 and {LONGEST_TASK} characters.")
    return text
