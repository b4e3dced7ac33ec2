"""From a widget's data to its view."""

import logging
from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from mindloft.core import widgets as w
from mindloft.core.errors import locate
from mindloft.core.text_forms import text_form
from mindloft.ui.kit.controls import label
from mindloft.ui.widgets import acting, showing
from mindloft.ui.widgets.acting import Perceive

log = logging.getLogger(__name__)


def _board(widget: w.BoardWidget, perceive: Perceive) -> QWidget:
    from mindloft.ui.board.card import BoardCard

    return BoardCard(widget, perceive)


def render(widget: w.Widget, perceive: Perceive) -> QWidget:
    """One that cannot be drawn is shown as its text."""
    views: dict[type, Callable[[Any], QWidget]] = {
        w.TableWidget: showing.table,
        w.ChartWidget: showing.chart,
        w.CardWidget: showing.card,
        w.ProgressWidget: showing.progress,
        w.CodeWidget: showing.code,
        w.DiffWidget: showing.diff,
        w.ImageWidget: showing.image,
        w.ChoicesWidget: partial(acting.choices, perceive=perceive),
        w.FormWidget: partial(acting.form, perceive=perceive),
        w.ChecklistWidget: partial(acting.checklist, perceive=perceive),
        w.FileWidget: partial(acting.file, perceive=perceive),
        w.BoardWidget: partial(_board, perceive=perceive),
    }
    try:
        if view := views.get(type(widget)):
            return view(widget)
    except Exception as error:  # noqa: BLE001 - one bad spec must not cost the chat
        log.warning("A widget could not be drawn: %s", locate(error))
    return label(text_form(widget), wrap=True)
