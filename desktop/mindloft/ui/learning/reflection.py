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
from mindloft.ui.kit.panels import card, field, section
from mindloft.ui.learning.tab import Tab

_KINDS = {
    "merge": ("Merged away a duplicate", "It says the same as"),
    "insight": ("Drew an insight", "From"),
    "suggestion": ("Left a suggestion in the Inbox", "From"),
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
            "An agent merges duplicate memories and draws insights. "
            "Forgetting a memory removes what was drawn from it."
        )
        settings = card(
            self._allowed,
            field("Minutes a day", "For all agents together.", self._minutes),
            row(now, self._left, None),
        )
        self.setLayout(column(section("Reflection", settings, about=about), self.activity, self._told, gap=2))

    async def reload(self) -> None:
        reflector, agent = self.school.reflector, await self.agent()
        told = [each for each in await reflector.reflections.told() if each.reflection.agent_id == agent.id]
        self._left.setText(
            f"{format_wait(reflector.seconds_left)} left today"
            if reflector.seconds_left
            else "Today's time is used"
        )
        fill(
            self._told,
            [*map(self._card, told[:_MOST_SHOWN])]
            or [label(f"{agent.name} has drawn nothing yet.", "muted")],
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
