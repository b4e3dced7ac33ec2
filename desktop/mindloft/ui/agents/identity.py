"""The part of an agent's form that says who it is."""

import asyncio
from functools import partial
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QLabel, QWidget

from mindloft.agents.agent import ICONS, TONES, Agent
from mindloft.agents.sharing import MOST_FILE_BYTES, thumbnail
from mindloft.core.errors import InputError
from mindloft.core.text import clean, format_size
from mindloft.foundation.senses.voices import VOICES
from mindloft.ui.kit import dialogs
from mindloft.ui.kit.avatar import avatar
from mindloft.ui.kit.controls import Choice, button, line_edit, row, show_menu, text_box
from mindloft.ui.kit.fields import Field, lines_of
from mindloft.ui.kit.tasks import launch
from mindloft.ui.kit.theme import GRID


class Identity(QObject):
    """Its form lays the fields out."""

    changed = Signal()

    def __init__(self, form: QWidget, agent: Agent) -> None:
        super().__init__(form)
        self._look = agent
        self._picture = QLabel()
        self._name = line_edit("Name", "Such as Chef")
        self._tone = line_edit("Tone", f"Such as {', '.join(TONES[:4])}")
        self._persona = text_box("Instructions", "You are a cook who plans cheap vegetarian meals.", 7)
        self._drives = text_box("What it cares about", "Wasting no food", 3)
        self._greeting = text_box("Greeting", lines=2)
        self._suggestions = text_box("Things to try", lines=2)
        for edit, text in ((self._name, agent.name), (self._tone, agent.tone)):
            edit.setText(text)
            edit.setCursorPosition(0)
            edit.textChanged.connect(self.changed)
        for box, text in (
            (self._persona, agent.persona),
            (self._drives, "\n".join(agent.drives)),
            (self._greeting, agent.greeting),
            (self._suggestions, "\n".join(agent.suggestions)),
        ):
            box.setPlainText(text)
            box.textChanged.connect(self.changed)
        self._voice = Choice("Voice", lambda _: self.changed.emit())
        self._voice.offer([(each.name, each.id if n else "") for n, each in enumerate(VOICES)], agent.voice)
        self._change = button("Change picture", self._offer_pictures)
        self.fields = {
            "name": Field("Name", self._name),
            "picture": Field("Picture", row(self._picture, self._change, None)),
            "persona": Field(
                "Instructions", self._persona, "Tell it who it is and what to do. Start with “You are…”."
            ),
            "tone": Field("Tone", self._tone),
            "voice": Field("Voice", self._voice, "For replies that are read aloud."),
            "drives": Field(
                "What it cares about",
                self._drives,
                "One on each line. It keeps these in mind in every reply.",
            ),
            "greeting": Field("Greeting", self._greeting, "Shown in a new chat."),
            "suggestions": Field(
                "Things to try", self._suggestions, "Offered in a new chat, one on each line."
            ),
        }
        self._wear()

    def values(self) -> dict[str, Any]:
        return {
            "name": clean(self._name.text()).strip(),
            "persona": clean(self._persona.toPlainText()).strip(),
            "tone": clean(self._tone.text()).strip(),
            "voice": self._voice.currentData(),
            "drives": lines_of(self._drives),
            "greeting": clean(self._greeting.toPlainText()).strip(),
            "suggestions": lines_of(self._suggestions),
            "icon": self._look.icon,
            "picture": self._look.picture,
        }

    def _offer_pictures(self) -> None:
        icons = [
            (each.replace("-", " ").capitalize(), each, partial(self._wear, icon=each, picture=""))
            for each in ICONS
        ]
        own = ("Choose a picture…", "image", lambda: launch(self._choose(), self.fields["picture"].complain))
        show_menu(self._change, [own, None, *icons])

    async def _choose(self) -> None:
        if path := await dialogs.choose_file(
            self._change, "Choose a picture", "Pictures (*.png *.jpg *.jpeg *.webp *.gif)"
        ):
            if path.stat().st_size > MOST_FILE_BYTES:
                raise InputError(f"A picture can be up to {format_size(MOST_FILE_BYTES)}.")
            self._wear(picture=await asyncio.to_thread(lambda: thumbnail(path.read_bytes())))

    def _wear(self, **look: str) -> None:
        self._look = replace(self._look, **look)
        self._picture.setPixmap(avatar(self._look, GRID * 6))
        self.changed.emit()
