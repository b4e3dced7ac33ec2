"""What the user did to a widget, in words. The words become their message, so the chat reads as one story."""

from dataclasses import dataclass
from pathlib import PurePath

from mindloft.core.calls import Arguments, Invocation, Verdict, as_text
from mindloft.core.widgets import FileWidget, FormWidget


@dataclass(frozen=True)
class Perception:
    words: str
    call: Invocation | None = None
    """The same request in exact form, where the widget knows it."""
    approved: bool = False
    """Whether the click itself is the approval, because the button said all that would happen."""
    verdict: Verdict | None = None
    """The answer to an approval that has outlived a restart."""


TAKEN_BACK = Perception("Undo that", Invocation("undo", {}))


def decided(verdict: Verdict) -> Perception:
    return Perception("No" if verdict == "no" else "Yes", verdict=verdict)


def submitted(form: FormWidget, values: Arguments) -> Perception:
    given = "; ".join(f"{name}: {as_text(value)}" for name, value in values.items())
    return Perception(f"Use {form.tool}" + f" with {given}" * bool(given), Invocation(form.tool, values))


def ticked(item: str, done: bool, *, todo: bool, title: str = "To do") -> Perception:
    named = item if title == "To do" else f"{item} ({title})"
    call = Invocation("complete_todo", {"item": named, "done": done}) if todo else None
    return Perception(f"I marked “{item}” as {'done' if done else 'not done'}.", call)


def undone(file: FileWidget) -> Perception:
    call = Invocation("undo_file_change", {"change": file.change})
    return Perception(f"Undo the change to {PurePath(file.path).name}.", call, approved=True)


def opened(file: FileWidget) -> Perception:
    return Perception(
        f"Open {PurePath(file.path).name}.", Invocation("open_file", {"path": file.path}), approved=True
    )
