"""The dialog in which a past Thought is edited and run again, beside what it first gave."""

from collections.abc import Awaitable, Callable

from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from mindloft.core.events import Emit, Event, Text
from mindloft.core.thought import Thought
from mindloft.core.trace import Call
from mindloft.ui.inspector.thought_view import SECTION_NAMES
from mindloft.ui.kit import dialogs
from mindloft.ui.kit.controls import button, column, frame, label, row, text_box
from mindloft.ui.kit.panels import Activity, scrolling
from mindloft.ui.kit.theme import GRID
from mindloft.workspace.rethinking import editable, edited

Rethink = Callable[[Thought, Emit], Awaitable[str]]

_MOST_LINES = 8


def _output(name: str, text: str) -> QPlainTextEdit:
    view = QPlainTextEdit(text, readOnly=True)
    view.setAccessibleName(name)
    return view


async def compare(parent: QWidget, call: Call, rethink: Rethink) -> None:
    parts: list[QWidget] = []
    boxes = []
    for number, position in editable(call.thought):
        entry = call.thought[number]
        segment = entry.segments[position]
        lines = sum(len(each) // 55 + 1 for each in segment.text.split("\n"))
        boxes.append(box := text_box(SECTION_NAMES[segment.section], lines=min(lines, _MOST_LINES)))
        box.setPlainText(segment.text)
        parts.append(
            frame(
                "", column(label(f"{SECTION_NAMES[segment.section]} ({entry.role})", "small"), box, gap=0.25)
            )
        )
    again, activity = _output("New answer", ""), Activity()

    async def run(emit: Emit) -> None:
        def follow(event: Event) -> None:
            emit(event)
            if isinstance(event, Text):
                again.setPlainText(again.toPlainText() + event.text)

        again.clear()
        await rethink(edited(call.thought, [each.toPlainText() for each in boxes]), follow)

    dialog = QDialog(parent.window())
    dialog.setWindowTitle("Mindloft")
    dialog.resize(GRID * 116, GRID * 74)
    about = (
        "The Thought is all that the model was shown. Change a part, and see how the answer changes. "
        "The chat stays as it is, no tool is used, and creativity is off."
    )
    answers = column(
        label("First answer", "strong"),
        _output("First answer", call.output),
        label("Answer after your edit", "strong"),
        again,
    )
    sides = row(scrolling(frame("", column(*parts, None))), answers, gap=2)
    sides.setStretch(0, 1)
    sides.setStretch(1, 1)
    buttons = row(
        None,
        button("Close", dialog.reject),
        button("Run again", lambda: activity.start("Running", run), "primary"),
    )
    heading = column(label("Edit this Thought", "heading"), label(about, "muted", wrap=True), gap=0.5)
    dialog.setLayout(column(heading, sides, activity, buttons, gap=1.5, pad=(3, 3)))
    try:
        await dialogs.answer(dialog, lambda: None)
    finally:
        await activity.stop()
