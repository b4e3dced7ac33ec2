"""Fine-tuning: choose the data, approve it, watch the loss, compare, adopt and roll back."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from mindloft.core.events import Emit
from mindloft.core.text import plural
from mindloft.core.widgets import ChartWidget
from mindloft.foundation.catalogue import catalogue
from mindloft.foundation.options import REPLY_OPTIONS
from mindloft.learning.gathering import SOURCES, Syllabus
from mindloft.learning.school import School
from mindloft.learning.trainings import Sample, Training
from mindloft.ui.chat.header import usable_models
from mindloft.ui.kit import dialogs
from mindloft.ui.kit.controls import (
    Action,
    Choice,
    button,
    column,
    fill,
    form,
    frame,
    icon_button,
    label,
    row,
)
from mindloft.ui.kit.fields import check_box, number_box
from mindloft.ui.kit.panels import Fold, card, section
from mindloft.ui.kit.table import chosen_row, table_view
from mindloft.ui.kit.tasks import watch
from mindloft.ui.learning.tab import Tab
from mindloft.ui.widgets.chart import ChartView

_STATES = {
    "ready": "Waiting for your approval",
    "paused": "Paused",
    "won": "The agent did better after this training",
    "lost": "The agent did no better after this training",
    "adopted": "In use",
}
_SOURCE_NAMES = {
    "chats": "Replies that you rated, and examples that you imported",
    "workflows": "Your workflows",
    "teacher": "A larger model's answers to your past messages",
    "documents": "Practice at finding answers in your documents",
    "chess": "Chess: reading positions, counting captures, choosing and explaining moves",
}
_STUDENT = "smollm2-360m"


class TrainingTab(Tab):
    def __init__(self, school: School) -> None:
        super().__init__(school)
        self._sources = {key: check_box(_SOURCE_NAMES[key], checked=key == "chats") for key in SOURCES}
        self._student, self._teacher = (
            Choice("Model to train", lambda _: None),
            Choice("Larger model to learn from", lambda _: None),
        )
        self._student.offer([(each.name, each.id) for each in catalogue() if each.parameters], _STUDENT)
        self._count, self._passes = number_box("Examples to make", 40), number_box("Times through them", 2)
        self._trainings = column(gap=2)
        self._estimates: dict[str, str] = {}
        fields = {
            "Model to train": self._student,
            "Larger model to learn from": self._teacher,
            "Examples to make": self._count,
            "Times through them": self._passes,
        }
        gather = button(
            "Gather examples", lambda: self.activity.start("Gathering examples", self._gather), "primary"
        )
        about = (
            "Only this agent changes. You see the examples, and how long it will take, before it starts. "
            "Forgetting a memory, or deleting a chat or a document, does not undo a training. "
            "To remove what was learned, delete the training."
        )
        setup = card(column(*self._sources.values(), gap=0.5), form(fields), row(gather, None))
        self.setLayout(
            column(section("What to train on", setup, about=about), self.activity, self._trainings, gap=2)
        )
        watch(self, school.trainer.trainings.changed, self.refresh)

    async def reload(self) -> None:
        trainings = self.school.trainer.trainings
        models = [(each.name, each.id) for each in usable_models(self.school.foundation.pool)]
        self._teacher.offer([("None", ""), *models], self._teacher.currentData())
        found = await trainings.of((await self.agent()).id)
        fill(self._trainings, [self._card(each, await trainings.samples(each)) for each in found])

    def _card(self, training: Training, samples: Sequence[Sample]) -> QWidget:
        trainer, state, model = (
            self.school.trainer,
            training.state,
            self.school.foundation.pool.get(training.model_id),
        )
        running, held = training.id in trainer.running, [each for each in samples if each.held_out]
        facts = (
            f"{model.name if model else training.model_id} · "
            f"{plural(len(samples) - len(held), 'example')} to learn from, "
            f"and {len(held)} set aside as a test"
        )
        words = column(
            label("Training" if running else _STATES[state], "strong"),
            label(facts, "small", wrap=True),
            gap=0,
        )
        start = partial(self.activity.start, "Estimating", partial(self._train, training))
        offers: dict[str, tuple[str, Action]] = {
            "ready": ("Approve and train", start),
            "paused": ("Resume", start),
            "won": ("Use this training", lambda: self.run(trainer.adopt(training))),
            "adopted": ("Stop using it", lambda: self.run(trainer.roll_back(training))),
        }
        controls: list[QWidget] = (
            [button(*offers[state], "" if state == "adopted" else "primary")] if state in offers else []
        )
        controls.append(
            icon_button("trash", "Delete this training", lambda: self.run(self._delete(training)))
        )
        parts: list[QWidget] = (
            [label(self._estimates[training.id], wrap=True)]
            if state == "ready" and training.id in self._estimates
            else []
        )
        if len(training.losses) > 1:
            losses = training.losses[:: len(training.losses) // 1000 + 1]
            names = (
                "Error (lower is better) at step 1",
                *[f"step {len(training.losses)} of {training.steps}"] * (len(losses) - 1),
            )
            parts.append(ChartView(ChartWidget("Error during training", names, losses, "line")))
        if training.before is not None and training.after is not None:
            scores = (round(100 * training.before), round(100 * training.after))
            replies = table_view(
                "Replies",
                ("Message", "Good reply", "Before", "After"),
                [(e.asked, e.wanted, e.before, e.after) for e in held],
            )
            parts += [
                ChartView(ChartWidget("Test scores", ("Before, out of 100", "After"), scores)),
                Fold("Compare the replies", replies),
            ]
        elif not running:
            parts.append(Fold("Examples", self._samples(training, samples), opened=state == "ready"))
        return card(row(words, *([] if running else controls), grow=0), *parts)

    def _samples(self, training: Training, samples: Sequence[Sample]) -> QWidget:
        view = table_view(
            "Examples", ("Message", "Good reply"), [(each.asked, each.wanted) for each in samples]
        )

        async def leave_out() -> None:
            await self.school.trainer.trainings.leave_out(training, [samples[chosen_row(view)].id])

        drop = (
            [row(button("Leave out selected example", lambda: self.run(leave_out())), None)]
            if training.state == "ready"
            else []
        )
        return frame("", column(view, *drop))

    async def _gather(self, emit: Emit) -> None:
        school, agent, pool = self.school, await self.agent(), self.school.foundation.pool
        sources = [key for key, box in self._sources.items() if box.isChecked()]
        student, teacher = (
            await pool.resolve(self._student.currentData()),
            pool.get(self._teacher.currentData() or ""),
        )
        syllabus = Syllabus(student, sources, self._count.value(), self._passes.value(), teacher)
        training = await school.recaller.prepare(agent, syllabus, school.caller(agent, emit))
        self._estimates[training.id] = str(await school.trainer.estimate(training, emit))
        self.refresh()

    async def _train(self, training: Training, emit: Emit) -> str | None:
        trainer = self.school.trainer
        if training.state == "ready" and training.id not in self._estimates:
            self._estimates[training.id] = str(await trainer.estimate(training, emit))
            self.refresh()
            return "Read the estimate below, and then press “Approve and train” again to start."
        try:
            await trainer.run(
                await trainer.trainings.get(training.id), self.school.settings.get(REPLY_OPTIONS), emit
            )
        finally:
            self.refresh()
        return None

    async def _delete(self, training: Training) -> None:
        consequence = "What it learned, and its copies of the examples, are erased, backups included."
        if await dialogs.confirm(self, "Delete this training?", consequence, "Delete"):
            await self.school.trainer.delete(training)
