"""What background indexing is doing, with Pause and Resume."""

from PySide6.QtWidgets import QWidget

from mindloft.memory.indexer import Indexer
from mindloft.ui.kit.controls import button, column, frame, row
from mindloft.ui.kit.panels import Banner, ProgressView
from mindloft.ui.kit.tasks import launch, watch


class IndexingStatus(QWidget):
    def __init__(self, indexer: Indexer) -> None:
        super().__init__()
        self._indexer = indexer
        self._progress = ProgressView()
        self._banner = Banner(closable=False)
        pause = button("Pause", lambda: launch(indexer.stop(), self._banner.show_error), icon="pause")
        self._running = frame("", row(self._progress, pause, gap=2, grow=0))
        self.setLayout(column(self._running, self._banner))
        watch(self, indexer.changed, lambda _: self._refresh())
        self._refresh()

    def _refresh(self) -> None:
        indexer = self._indexer
        self._progress.show_progress(indexer.progress)
        self._running.setVisible(indexer.progress is not None)
        if not indexer.running:
            self._banner.show_note(
                "Getting files and memories ready to search is paused.", {"Resume": indexer.start}
            )
        elif indexer.error and not indexer.progress:
            self._banner.show_error(
                f"Getting ready to search has stopped. {indexer.error}", {"Try again": indexer.start}
            )
        else:
            self._banner.hide()
