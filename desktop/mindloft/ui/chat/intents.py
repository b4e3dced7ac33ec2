"""The signals by which a message's controls reach whoever carries them out."""

from collections.abc import Awaitable, Callable

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from mindloft.core.widgets import AudioWidget, Source
from mindloft.lui.perception import Perception


class Intents(QObject):
    """What the user asks of a message, each with its id."""

    switch = Signal(str)
    edit = Signal(str, str)
    regenerate = Signal(str)
    carry_on = Signal(str)
    edit_abandoned = Signal()
    retry_with = Signal(str, QWidget)
    inspect = Signal(str)
    rate = Signal(str, bool)
    open_source = Signal(Source)
    forget = Signal(str)
    perceived = Signal(Perception)
    read_aloud = Signal(str)
    """Gives the words themselves."""
    play = Signal(AudioWidget)
    ratable = False
    pictures: Callable[[str, str], Awaitable[bytes | None]] | None = None
    """Finds an attached picture, by chat and name."""
