"""An agent's skills, as its form lists them."""

import asyncio
from collections.abc import Sequence

from msgspec.structs import replace
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from mindloft.agents.agent import Skill
from mindloft.agents.skills import read_skills, slug, write_skill
from mindloft.agents.validation import skill_problem
from mindloft.core.text import clean, plural, shorten
from mindloft.store.drafts import Drafts
from mindloft.ui.kit import dialogs
from mindloft.ui.kit.controls import (
    ElidedLabel,
    button,
    column,
    fill,
    frame,
    icon_button,
    label,
    line_edit,
    row,
    text_box,
)
from mindloft.ui.kit.drafting import TypedFields
from mindloft.ui.kit.fields import Field
from mindloft.ui.kit.panels import Banner
from mindloft.ui.kit.theme import GRID


class _Dialog(dialogs.Dialog):
    def __init__(self, parent: QWidget, skill: Skill, drafts: Drafts) -> None:
        super().__init__(parent)
        self.setMinimumWidth(GRID * 68)
        self.skill, self._banner = skill, Banner()
        self._name = line_edit("Skill name", "Such as meeting-notes")
        self._description = text_box("When to use it", "Turning rough meeting notes into minutes.", 2)
        self._instructions = text_box(
            "Skill instructions", "Start with the decisions. Then list who does what.", 9
        )
        self._name.setText(skill.name)
        self._description.setPlainText(skill.description)
        self._instructions.setPlainText(skill.instructions)
        fields = (
            Field("Name", self._name),
            Field("When to use it", self._description, "It is used for messages that are like this."),
            Field("Instructions", self._instructions),
        )
        buttons = row(None, button("Cancel", self.reject), button("Keep skill", self._submit, "primary"))
        self.setLayout(column(*fields, self._banner, buttons, gap=2, pad=(3, 3)))
        self.accepted.connect(TypedFields(self, drafts, f"skill {skill.name}").end)

    def _submit(self) -> None:
        self.skill = replace(
            self.skill,
            name=slug(self._name.text()),
            description=" ".join(clean(self._description.toPlainText()).split()),
            instructions=clean(self._instructions.toPlainText()).strip(),
        )
        if problem := skill_problem(self.skill):
            self._banner.show_error(problem)
        else:
            self.accept()


class SkillList(QWidget):
    changed = Signal()

    def __init__(self, skills: Sequence[Skill], drafts: Drafts) -> None:
        super().__init__()
        self._drafts, self._banner, self._rows = drafts, Banner(), column()
        new = button("Write one", lambda: self._banner.attempt(self._edit(Skill("", "", ""))), icon="plus")
        bring = button("Import skills…", lambda: self._banner.attempt(self._import()), icon="download-simple")
        self.setLayout(column(self._rows, row(new, bring, None), self._banner))
        self._show(skills)

    def _show(self, skills: Sequence[Skill]) -> None:
        """Of two with one name, the later stays."""
        self.skills: tuple[Skill, ...] = tuple({skill.name: skill for skill in skills}.values())
        fill(self._rows, map(self._row, self.skills))
        self.changed.emit()

    def _row(self, skill: Skill) -> QWidget:
        words = column(
            ElidedLabel(skill.name), label(shorten(skill.description, 120), "small", wrap=True), gap=0
        )
        controls = (
            icon_button(
                "pencil-simple", f"Edit {skill.name}", lambda: self._banner.attempt(self._edit(skill))
            ),
            icon_button("export", f"Export {skill.name}", lambda: self._banner.attempt(self._export(skill))),
            icon_button(
                "x", f"Remove {skill.name}", lambda: self._show([s for s in self.skills if s != skill])
            ),
        )
        return frame("", row(words, *controls, gap=0.25, grow=0))

    async def _edit(self, skill: Skill) -> None:
        dialog = _Dialog(self, skill, self._drafts)
        if edited := await dialogs.answer(dialog, lambda: dialog.skill):
            others = [other for other in self.skills if other != skill]
            while any(other.name == edited.name for other in others):
                edited = replace(edited, name=f"{edited.name[:62]}-2")
            self._show([edited if old == skill else old for old in dict.fromkeys([*self.skills, skill])])

    async def _import(self) -> None:
        for folder in await dialogs.choose_paths(self, "Choose a folder with a SKILL.md", folder=True):
            found = await asyncio.to_thread(read_skills, folder)
            self._show([*self.skills, *found.skills])
            added = f"{plural(len(found.skills), 'skill')} added. Read it: the agent will follow it."
            self._banner.show_note(" ".join([added, *found.warnings[:5]]))

    async def _export(self, skill: Skill) -> None:
        for folder in await dialogs.choose_paths(self, "Export the skill into", folder=True):
            self._banner.show_note(f"Written to {await asyncio.to_thread(write_skill, skill, folder)}.")
