"""The card that offers the chat model until it is on this computer."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFrame

from mindloft.core.text import format_size
from mindloft.foundation.catalogue import find_listing
from mindloft.foundation.downloads import Downloads
from mindloft.foundation.pool import Pool
from mindloft.foundation.specs import LocalModel, ModelSpec
from mindloft.ui.kit.controls import Action, button, column, empty, label
from mindloft.ui.kit.tasks import launch, watch

if TYPE_CHECKING:
    from mindloft.foundation.library import Library

_MOST_NAMED = 3


class SetupCard(QFrame):
    def __init__(
        self, pool: Pool, downloads: Downloads, library: Callable[[], "Library"], open_models: Action
    ) -> None:
        super().__init__()
        self._library = library
        self._elsewhere: list[ModelSpec] | None = None
        self.setProperty("kind", "card")
        self._pool = pool
        self._downloads = downloads
        self._open_models = open_models
        self._column = column(pad=(2, 1.5), gap=0.5)
        self.setLayout(self._column)
        self.hide()
        watch(self, pool.changed, lambda _: self.refresh())

    def refresh(self) -> None:
        model = self._pool.chat_model
        empty(self._column)
        self.setVisible(not model.installed)
        if not isinstance(model, LocalModel) or model.installed:
            return
        another = button(
            "Use one that is here" if self._elsewhere else "Choose another", self._open_models, "quiet"
        )
        if not (listing := find_listing(model.id)):
            self._column.addWidget(
                label(f"The file of {model.name} is missing from {model.path.parent}.", wrap=True)
            )
            self._column.addWidget(another)
            return
        from mindloft.ui.models.download import DownloadControl

        why = "suits this computer" if model == self._pool.suggested else "is your chat model"
        about = (
            f"A model is the AI that writes the replies. {model.name} {why}. It takes "
            f"{format_size(model.size)}, plus 1.4 GB for searching memory, and then you can chat with no "
            "internet. If you send a message now, the download starts and the reply follows."
        )
        self._column.addWidget(label("First, download a model", "strong"))
        self._column.addWidget(label(about, "muted", wrap=True))
        self._column.addSpacing(4)
        self._column.addWidget(DownloadControl(self._downloads, listing, model, "primary", another))
        if self._elsewhere is None:
            self._elsewhere = []
            launch(self._look_elsewhere(), lambda _: None)
        elif self._elsewhere:
            held = ", ".join(found.name for found in self._elsewhere[:_MOST_NAMED])
            self._column.addWidget(
                label(f"Another app on this computer already has {held}.", "muted", wrap=True)
            )

    async def _look_elsewhere(self) -> None:
        self._elsewhere = [found for found in await self._library().find_elsewhere() if not found.remote]
        if self._elsewhere:
            self.refresh()
