"""Consent to reflection, its budget, and what it has done."""

from PySide6.QtWidgets import QWidget

from mindloft.core.errors import InputError
from mindloft.core.events import Emit
from mindloft.core.text import format_wait
from mindloft.learning.consent import MOST_MINUTES, REFLECTING, Reflecting
from mindloft.learning.reflections import Told
from mindloft.learning.school import School
from mindloft.ui.kit.controls import button, column, fill, label, row
from mindloft.ui.kit.fields import check_box, number_box
from mindloft.ui.kit.panels import card, field
from mindloft.ui.learning.tab import Tab

_KINDS = {
    "merge": ("Removed a repeated memory", "It says the same as"),
    "insight": ("Came to a conclusion", "From these memories"),
    "suggestion": ("Left you a suggestion in Today", "From these memories"),
}
_MOST_SHOWN = 50


class ReflectionTab(Tab):
    def __init__(self, school: School) -> None:
        super().__init__(school)
        consent = school.settings.get(REFLECTING)
        self._allowed = check_box("Let agents reflect when the app is idle", checked=consent.allowed)
        self._minutes, self._left, self._told = (
            number_box("Minutes a day", consent.minutes),
            label(kind="small"),
            column(),
        )
        self._allowed.clicked.connect(lambda: self.run(self._consent()))
        self._minutes.editingFinished.connect(lambda: self.run(self._consent()))
        now = button("Reflect now", lambda: self.activity.start("Reflecting", self._reflect))
        about = (
            "The agent removes repeated memories, and draws conclusions from related ones. "
            "If you have it forget a memory, the conclusions from that memory go too."
        )
        settings = card(
            label(about, "muted", wrap=True),
            self._allowed,
            field("Minutes a day", "For all agents together, and for their suggestions too.", self._minutes),
            row(now, self._left, None),
        )
        self.setLayout(column(settings, self.activity, self._told, gap=2))

    async def reload(self) -> None:
        reflector, agent = self.school.reflector, await self.agent()
        told = [each for each in await reflector.reflections.told() if each.reflection.agent_id == agent.id]
        self._left.setText(
            f"{format_wait(reflector.seconds_left)} left today"
            if reflector.seconds_left
            else "No time left today"
        )
        fill(
            self._told,
            [*map(self._card, told[:_MOST_SHOWN])]
            or [label(f"{agent.name} has no conclusions or changes to show yet.", "muted")],
        )

    def _card(self, told: Told) -> QWidget:
        title, lead = _KINDS[told.reflection.kind]
        undo = button("Undo", lambda: self.run(self.school.reflector.reflections.undo(told.reflection)))
        behind = "\n".join([f"{lead}:", *(f"• {each.text}" for each in told.behind)])
        return card(
            column(
                row(label(title, "strong"), undo, grow=0),
                label(told.text, wrap=True),
                label(behind, "small", wrap=True),
                gap=0.5,
            )
        )

    async def _consent(self) -> None:
        if not 0 < self._minutes.value() <= MOST_MINUTES:
            self._minutes.setValue(self.school.settings.get(REFLECTING).minutes)
            raise InputError(f"Reflection can have 1 to {MOST_MINUTES} minutes a day.")
        await self.school.settings.put(
            REFLECTING, Reflecting(self._allowed.isChecked(), self._minutes.value())
        )

    async def _reflect(self, emit: Emit) -> str:
        agent = await self.agent()
        try:
            await self.school.reflector.reflect(agent, self.school.caller(agent, emit))
        finally:
            self.refresh()
        return f"{agent.name} has been through its memories."
