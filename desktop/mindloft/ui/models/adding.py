"""The forms that add a file, a hub repository or a server."""

from PySide6.QtGui import QIntValidator
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from mindloft.core.events import Emit
from mindloft.foundation.library import Library, ServerForm
from mindloft.foundation.options import CONTEXT
from mindloft.ui.kit import dialogs
from mindloft.ui.kit.controls import button, column, form, frame, line_edit, row
from mindloft.ui.kit.panels import Activity, Fold, card
from mindloft.ui.kit.tasks import launch


class AddForms(QWidget):
    def __init__(self, library: Library) -> None:
        super().__init__()
        self._library = library
        self._activity = Activity()
        self._source = line_edit("Hub repository", "A Hugging Face repository: owner/name, or a link")
        add = button("Add", self._add_source)
        self._source.returnPressed.connect(add.click)
        browse = button(
            "GGUF file…", lambda: launch(self._browse(), self._activity.banner.show_error), icon="folder-open"
        )
        server = Fold("A server, such as llama-server, Ollama or vLLM", self._server_form())
        self.setLayout(column(card(row(self._source, add, browse), server), self._activity))

    def _server_form(self) -> QWidget:
        self._address = line_edit("Server address", "http://localhost:8080/v1")
        self._served_as = line_edit("Server model", "Only needed if it serves several")
        self._key = line_edit("Server key", "If it needs one. Kept in the system keyring")
        self._key.setEchoMode(QLineEdit.EchoMode.Password)
        self._context = line_edit("Server context size", "In tokens, if the server does not say")
        self._context.setValidator(QIntValidator(0, CONTEXT[1], self))
        self._forwards = QCheckBox("This address is local, but leads to another computer")
        self._sees = QCheckBox("Its model takes pictures")
        edits = {
            "Address": self._address,
            "Model": self._served_as,
            "Key": self._key,
            "Context": self._context,
        }
        for edit in edits.values():
            edit.returnPressed.connect(self._add_server)
        fields = form({**edits, "": self._forwards, " ": self._sees})
        return frame("", column(fields, row(None, button("Add server", self._add_server, "primary"))))

    async def _browse(self) -> None:
        if path := await dialogs.choose_file(self, "Add a model", "GGUF models (*.gguf);;All files (*)"):
            self._add(str(path))

    def _add_source(self) -> None:
        if source := self._source.text().strip():
            self._add(source)
        else:
            self._source.setFocus()

    def _add(self, source: str) -> None:
        async def run(emit: Emit) -> str:
            model = await self._library.add(source, emit)
            self._source.clear()
            return f"Added {model.name}."

        self._activity.start("Checking the model", run)

    def _add_server(self) -> None:
        context = int("".join(filter(str.isdecimal, self._context.text())) or 0)
        server = ServerForm(
            self._address.text(),
            self._served_as.text().strip(),
            self._key.text(),
            "",
            context,
            self._forwards.isChecked(),
            self._sees.isChecked(),
        )

        async def run(emit: Emit) -> str:
            model, warning = await self._library.add_server(server)
            for edit in (self._address, self._served_as, self._key, self._context):
                edit.clear()
            return f"Added {model.name}. {warning}".strip()

        self._activity.start("Contacting the server", run)
