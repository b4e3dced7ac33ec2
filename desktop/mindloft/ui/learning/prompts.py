"""Examples, and the changes to a prompt that were tried on them."""

import asyncio
from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from mindloft.agents.agent import Agent
from mindloft.core.events import Emit
from mindloft.core.text import plural
from mindloft.core.widgets import ChartWidget
from mindloft.learning.example_files import read_examples
from mindloft.learning.examples import Example
from mindloft.learning.lessons import Lesson
from mindloft.learning.school import School
from mindloft.ui.kit import dialogs
from mindloft.ui.kit.controls import button, column, fill, frame, label, row
from mindloft.ui.kit.panels import card, section
from mindloft.ui.kit.table import chosen_row, table_view
from mindloft.ui.kit.tasks import watch
from mindloft.ui.learning.tab import Tab
from mindloft.ui.widgets import showing
from mindloft.ui.widgets.chart import ChartView

_STATES = {
    "proposed": "This change gave better replies",
    "adopted": "In use",
    "undone": "Not in use",
    "lost": "No change gave clearly better replies",
}


class PromptsTab(Tab):
    def __init__(self, school: School) -> None:
        super().__init__(school)
        self._examples, self._lessons = column(), column(gap=2)
        improve = button(
            "Look for improvements", lambda: self.activity.start("Getting ready", self._improve), "primary"
        )
        about = (
            "Mindloft tries changes to what the agent is told, and tests them on a third of the examples, "
            "which it sets aside. It suggests a change only if the replies get better."
        )
        self.setLayout(
            column(
                section(
                    "Examples",
                    self._examples,
                    about="A reply in a chat becomes an example when you give it a thumbs up or down.",
                ),
                section("Better instructions", row(improve, None), self.activity, self._lessons, about=about),
                gap=3,
            )
        )
        for notifier in (school.examples.changed, school.lessons.changed):
            watch(self, notifier, self.refresh)

    async def reload(self) -> None:
        agent = await self.agent()
        fill(self._examples, [self._table(await self.school.examples.of(agent.id))])
        fill(self._lessons, [self._lesson(each, agent) for each in await self.school.lessons.of(agent.id)])

    def _table(self, examples: Sequence[Example]) -> QWidget:
        add = button("Import examples…", lambda: self.run(self._import()), icon="download-simple")
        if not examples:
            return frame("", column(label("This agent has none yet.", "muted"), row(add, None)))
        view = table_view(
            "Examples",
            ("Message", "Good reply", "Bad reply"),
            [(e.asked, e.wanted, e.unwanted) for e in examples],
        )

        async def remove() -> None:
            example = examples[chosen_row(view)]
            if await dialogs.confirm(self, "Remove this example?", example.asked[:200], "Remove"):
                await self.school.examples.remove([example.id])

        controls = row(
            add,
            button("Remove selected example", lambda: self.run(remove())),
            None,
            label(plural(len(examples), "example"), "small"),
        )
        return frame("", column(view, controls))

    def _lesson(self, lesson: Lesson, agent: Agent) -> QWidget:
        lessons, (names, scores) = self.school.lessons, zip(*lesson.scores, strict=True)
        chart = ChartWidget("Scores", names, tuple(round(100 * each) for each in scores))
        controls = (
            [button("Use this change", lambda: self.run(lessons.adopt(lesson)), "primary")]
            if lesson.state == "proposed"
            else []
        )
        if lesson.state in ("proposed", "adopted"):
            controls.append(
                button(
                    "Undo" if lesson.state == "adopted" else "Dismiss", lambda: self.run(lessons.undo(lesson))
                )
            )
        words = column(
            label(_STATES[lesson.state], "strong"),
            label(f"Scores out of 100, on {lesson.held_out} examples set aside as a test", "small"),
            gap=0,
        )
        change = [showing.diff(lesson.diff(agent))] if lesson.state != "lost" else []
        return card(row(words, *controls, grow=0), ChartView(chart), *change)

    async def _improve(self, emit: Emit) -> None:
        agent = await self.agent()
        await self.school.tutor.improve(agent, self.school.caller(agent, emit))

    async def _import(self) -> None:
        if path := await dialogs.choose_file(
            self, "Import examples", "Messages and replies (*.csv *.tsv *.json *.jsonl);;All files (*)"
        ):
            added = await self.school.examples.add(
                (await self.agent()).id, await asyncio.to_thread(read_examples, path)
            )
            self.activity.banner.show_note(f"Added {plural(added, 'example')}.")
