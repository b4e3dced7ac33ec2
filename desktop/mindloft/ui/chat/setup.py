"""The card that offers the chat model until it is on this computer."""

from PySide6.QtWidgets import QFrame

from mindloft.core.text import format_size
from mindloft.foundation.catalogue import find_listing
from mindloft.foundation.downloads import Downloads
from mindloft.foundation.pool import Pool
from mindloft.foundation.specs import LocalModel
from mindloft.ui.kit.controls import Action, button, column, empty, label
from mindloft.ui.kit.tasks import watch


class SetupCard(QFrame):
    def __init__(self, pool: Pool, downloads: Downloads, open_models: Action) -> None:
        super().__init__()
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
        another = button("Choose another", self._open_models, "quiet")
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
            f"{format_size(model.size)}, plus 180 MB for searching memory, and then you can chat with no "
            "internet. If you send a message now, the download starts and the reply follows."
        )
        self._column.addWidget(label("First, download a model", "strong"))
        self._column.addWidget(label(about, "muted", wrap=True))
        self._column.addSpacing(4)
        self._column.addWidget(DownloadControl(self._downloads, listing, model, "primary", another))
