"""An agent's picture, or its icon on a disc."""

import base64

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPixmap

from mindloft.agents.agent import ICONS, Agent
from mindloft.ui.kit.icons import paint_glyph
from mindloft.ui.kit.theme import theme

_SCALE = 2


def icon_of(agent: Agent) -> str:
    return agent.icon if agent.icon in ICONS else ICONS[0]


def avatar(agent: Agent, side: int) -> QPixmap:
    disc, picture, outline = QPixmap(side * _SCALE, side * _SCALE), QPixmap(), QPainterPath()
    disc.fill(Qt.GlobalColor.transparent)
    outline.addEllipse(disc.rect())
    with QPainter(disc) as painter:
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        painter.fillPath(outline, theme().colour("accent_soft"))
        if agent.picture and picture.loadFromData(base64.b64decode(agent.picture)):
            painter.setClipPath(outline)
            painter.drawPixmap(disc.rect(), picture)
        else:
            margin = disc.width() // 5
            inner = QRect(margin, margin, disc.width() - 2 * margin, disc.height() - 2 * margin)
            paint_glyph(painter, inner, icon_of(agent), theme().colours["accent"])
    disc.setDevicePixelRatio(_SCALE)
    return disc
