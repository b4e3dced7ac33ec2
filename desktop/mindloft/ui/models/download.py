"""Download, pause and resume for one catalogue model."""

from PySide6.QtWidgets import QWidget

from mindloft.core.text import format_size
from mindloft.foundation.catalogue import Listing
from mindloft.foundation.downloads import Downloads
from mindloft.foundation.hub.places import work_folder
from mindloft.foundation.specs import LocalModel
from mindloft.ui.kit.controls import button, column, frame, row
from mindloft.ui.kit.panels import Banner, ProgressView
from mindloft.ui.kit.tasks import launch, watch


class DownloadControl(QWidget):
    def __init__(
        self, downloads: Downloads, listing: Listing, model: LocalModel, kind: str, *beside: QWidget
    ) -> None:
        super().__init__()
        self._downloads = downloads
        self._model = model
        self._problem = Banner(closable=False)
        self._progress = ProgressView()
        self._start = button(
            "", lambda: downloads.start(model.name, listing.sources, model.path), kind, "download-simple"
        )
        pause = button(
            "Pause", lambda: launch(downloads.pause(model.path), self._problem.show_error), icon="pause"
        )
        self._idle = frame("", row(self._start, *beside, None))
        self._running = frame("", row(self._progress, pause, gap=2, grow=0))
        self.setLayout(column(self._problem, self._idle, self._running))
        watch(self, downloads.changed, lambda target: self._refresh() if target == model.path else None)
        self._refresh()

    def _refresh(self) -> None:
        download = self._downloads.get(self._model.path)
        running = bool(download and download.running)
        self._running.setVisible(running)
        self._idle.setVisible(not running)
        self._progress.show_progress(download.progress if download else None)
        verb = "Resume" if work_folder(self._model.path).exists() else "Download"
        self._start.setText(f" {verb} {format_size(self._model.size)}" if verb == "Download" else f" {verb}")
        self._start.setAccessibleName(f"{verb} {self._model.name}")
        if download and download.error:
            self._problem.show_error(download.error)
        else:
            self._problem.hide()
