"""Working offline: what is missing for it, the switch that forbids the network, and the log."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import datetime

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from mindloft.core.errors import DownloadError
from mindloft.core.events import Emit
from mindloft.core.text import format_size, plural
from mindloft.store.connections import OFFLINE, Connections
from mindloft.store.erasure import Erasure
from mindloft.store.settings import Settings
from mindloft.ui.kit.controls import ElidedLabel, button, column, fill, frame, glyph, label, row
from mindloft.ui.kit.fields import check_box
from mindloft.ui.kit.panels import Activity, Fold, card, field
from mindloft.ui.kit.table import table_view
from mindloft.ui.kit.tasks import Refresher, launch, watch
from mindloft.upkeep.readiness import Component, Readiness

_FORBID = (
    "Blocks downloads, the web, models on other computers and tools that you added. "
    "Models on this computer still work."
)


@dataclass(frozen=True)
class NetworkParts:
    readiness: Readiness
    connections: Connections
    erasure: Erasure
    forbid: Callable[[bool], Awaitable[None]]


class NetworkCard(QWidget):
    def __init__(self, settings: Settings, parts: NetworkParts) -> None:
        super().__init__()
        self._settings = settings
        self._parts = parts
        self._activity = Activity()
        show_error = self._activity.banner.show_error
        self._switch = check_box("Forbid all network use", "On")
        self._switch.clicked.connect(lambda on: launch(self._forbid(on), show_error))
        self._fetch = button(
            "Get ready for offline", lambda: self._activity.start("Downloading", self._prepare), "primary"
        )
        self._components, self._rows = column(gap=0.5), column()
        clear = button("Clear the log", lambda: launch(self._clear(), show_error), "quiet")
        self._log = Fold("Log", frame("", column(self._rows, row(clear, None))))
        self.setLayout(
            column(
                card(
                    field(
                        "On this computer",
                        "Once all of these are here, Mindloft works with no internet.",
                        self._fetch,
                    ),
                    self._components,
                    self._activity,
                ),
                card(field("Forbid all network use", _FORBID, self._switch), self._log),
            )
        )
        self._refresh = Refresher(self._reload, show_error, pause_s=0.5)
        for notifier in (parts.connections.changed, parts.readiness.pool.changed):
            watch(self, notifier, lambda _: self._refresh() if self.isVisible() else None)
        watch(self, settings.changed, lambda key: self._refresh() if key == OFFLINE.key else None)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    async def _reload(self) -> None:
        self._switch.setChecked(self._settings.get(OFFLINE))
        components, log = await self._parts.readiness.components(), await self._parts.connections.all()
        fill(self._components, map(_line, components))
        self._fetch.setEnabled(not all(each.here for each in components))
        rows = [
            (
                f"{datetime.fromtimestamp(each.at):%Y-%m-%d %H:%M}",
                each.host,
                each.purpose if each.made else f"{each.purpose}: blocked",
            )
            for each in log
        ]
        self._log.set_title(f"Log: {plural(sum(each.made for each in log), 'connection')} made")
        fill(self._rows, [table_view("Connections", ("When", "Where to", "Why"), rows)] if rows else [])

    async def _forbid(self, on: bool) -> None:
        await self._activity.stop()
        await self._parts.forbid(on)

    async def _prepare(self, emit: Emit) -> str:
        try:
            if failures := await self._parts.readiness.prepare(emit):
                raise DownloadError("\n".join(failures))
        finally:
            self._refresh()
        return "Everything is here."

    async def _clear(self) -> None:
        await self._parts.connections.clear(self._parts.erasure)
        self._refresh()


def _line(component: Component) -> QWidget:
    mark = glyph("check-circle", "accent") if component.here else glyph("download-simple")
    state = label("Here" if component.here else f"Missing, {format_size(component.size)}", "muted")
    return frame("", row(mark, ElidedLabel(f"{component.purpose}: {component.name}"), state, grow=1))
