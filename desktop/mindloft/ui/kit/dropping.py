"""Taking files that are dropped on a widget."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEvent, QMimeData, QObject
from PySide6.QtGui import QDropEvent, QImage
from PySide6.QtWidgets import QWidget


def local_files(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]


def pasted_picture(data: QMimeData, owner: QObject) -> list[Path]:
    """In a private folder that goes when ``owner`` does. Cells from a spreadsheet count as text."""
    if not data.hasImage() or (data.text().strip() and not data.text().startswith("http")):
        return []
    folder = tempfile.TemporaryDirectory(prefix="mindloft-")
    owner.destroyed.connect(lambda: folder.cleanup())
    path = Path(folder.name, f"Pasted {time.strftime('%Y-%m-%d %H.%M.%S')}.png")
    return [path] * QImage(data.imageData()).save(str(path), quality=80)


class FileDrop(QObject):
    def __init__(self, target: QWidget, take: Callable[[list[Path]], object]) -> None:
        super().__init__(target)
        self._take = take
        target.setAcceptDrops(True)
        target.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QDropEvent):
            return False
        paths = local_files(event.mimeData())
        if paths:
            event.acceptProposedAction()
            if event.type() == QEvent.Type.Drop:
                self._take(paths)
        return bool(paths)
