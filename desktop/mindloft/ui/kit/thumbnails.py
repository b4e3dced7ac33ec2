"""Small copies of pictures."""

from pathlib import Path

from PySide6.QtCore import QBuffer, QByteArray, QSize, Qt
from PySide6.QtGui import QImage, QImageReader, QPixmap
from PySide6.QtWidgets import QLabel

_SHARPNESS = 2


def read_small(picture: Path | bytes, side: int) -> QImage:
    """Null if Qt cannot read it. A large picture takes a while, so this is for a thread."""
    buffer = QBuffer()
    if isinstance(picture, bytes):
        buffer.setData(QByteArray(picture))
    reader = QImageReader(buffer) if isinstance(picture, bytes) else QImageReader(str(picture))
    reader.setAutoTransform(True)
    largest = QSize(side * 2, side) * _SHARPNESS
    if reader.size().boundedTo(largest) != reader.size():
        reader.setScaledSize(reader.size().scaled(largest, Qt.AspectRatioMode.KeepAspectRatio))
    return reader.read()


def show_small(view: QLabel, image: QImage, name: str) -> None:
    if not image.isNull():
        image.setDevicePixelRatio(_SHARPNESS)
        view.setProperty("glyph", "")
        view.setPixmap(QPixmap.fromImage(image))
        view.setAccessibleName(f"Picture: {name}")
        view.show()
