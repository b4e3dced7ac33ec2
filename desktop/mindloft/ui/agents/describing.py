"""The box that fills in a form from a sentence or a file."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path

from PySide6.QtWidgets import QWidget

from mindloft.agents.sharing import Imported, NotAnAgentError
from mindloft.core.errors import InputError
from mindloft.core.events import Emit
from mindloft.core.tools import RunContext
from mindloft.specialists.builtin.reading_files import read_any
from mindloft.studio.describing import LONGEST_DESCRIPTION
from mindloft.ui.kit import dialogs
from mindloft.ui.kit.controls import button, column, row, text_box
from mindloft.ui.kit.fields import Field
from mindloft.ui.kit.panels import Activity, card
from mindloft.ui.kit.tasks import launch


class Describer(QWidget):
    def __init__(
        self,
        fill_in: Callable[[str, Emit], Awaitable[None]],
        read_agent: Callable[[Path], Awaitable[Imported]],
        show_imported: Callable[[Imported], Awaitable[None]],
    ) -> None:
        super().__init__()
        self._fill_in = fill_in
        self._read_agent = read_agent
        self._show_imported = show_imported
        self._activity = Activity()
        self._text = text_box("Describe your agent", "A cheerful cook who plans cheap vegetarian dinners", 2)
        from_file = button(
            "From a file…", lambda: launch(self._read_file(), self._activity.banner.show_error)
        )
        field = Field("Describe your agent", self._text, "The model fills in the form, for you to look over.")
        self.setLayout(
            column(
                card(
                    field, column(row(from_file, None, button("Fill in", self._start)), self._activity, gap=0)
                )
            )
        )

    def clear(self) -> None:
        self._text.clear()
        self._activity.banner.hide()

    def _start(self) -> None:
        async def work(emit: Emit) -> str:
            await self._fill_in(self._text.toPlainText(), emit)
            return "Look it over, try it beside, and then save it."

        self._activity.start("Filling in the form", work)

    async def _read_file(self) -> None:
        if not (path := await dialogs.choose_file(self, "Describe it from a file", "All files (*)")):
            return
        with suppress(NotAnAgentError):
            await self._show_imported(await self._read_agent(path))
            return
        if not (text := (await read_any(path, RunContext(""))).strip()):
            raise InputError(f"{path.name} is empty.")
        self._text.setPlainText(text[: LONGEST_DESCRIPTION + 1])
        self._start()
