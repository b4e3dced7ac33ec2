"""Draw an SVG as an .ico or .icns file. The bundle's own Python runs this, since it has Qt and Pillow."""

import sys

from PIL import Image
from PySide6.QtGui import QGuiApplication, QIcon, QImage

SIDE = 512

app = QGuiApplication([])
drawn = QIcon(sys.argv[1]).pixmap(SIDE).toImage().convertToFormat(QImage.Format.Format_RGBA8888)
Image.frombytes("RGBA", (drawn.width(), drawn.height()), bytes(drawn.constBits())).save(sys.argv[2])
