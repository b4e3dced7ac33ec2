"""What background indexing is doing, with Pause and Resume."""

from PySide6.QtWidgets import QWidget

from mindloft.ui.kit.controls import button, column, frame, row
from mindloft.ui.kit.panels import Banner, ProgressView
from mindloft.ui.kit.tasks import launch, watch
from mindloft.workspace.keeper import Keeper


class IndexingStatus(QWidget):
    def __init__(self, keeper: Keeper) -> None:
        super().__init__()
        self._keeper = keeper
        self._progress = ProgressView()
        self._banner = Banner(closable=False)
        pause = button("Pause", lambda: launch(keeper.stop(), self._banner.show_error), icon="pause")
        self._running = frame("", row(self._progress, pause, gap=2, grow=0))
        self.setLayout(column(self._running, self._banner))
        watch(self, keeper.changed, lambda _: self._refresh())
        self._refresh()

    def _refresh(self) -> None:
        keeper = self._keeper
        self._progress.show_progress(keeper.progress)
        self._running.setVisible(keeper.progress is not None)
        if not keeper.running:
            self._banner.show_note("Indexing is paused.", {"Resume": keeper.start})
        elif keeper.error and not keeper.progress:
            self._banner.show_error(f"Indexing stopped. {keeper.error}", {"Try again": keeper.start})
        else:
            self._banner.hide()
