"""The forms that add a model: from a search of the hub, from a file, or from a server."""

from functools import partial
from pathlib import Path

from PySide6.QtGui import QIntValidator
from PySide6.QtWidgets import QLineEdit, QWidget

from mindloft.core.events import Emit
from mindloft.foundation.hub.places import parse_address
from mindloft.foundation.library import Library, ServerForm
from mindloft.foundation.options import CONTEXT
from mindloft.store.drafts import Drafts
from mindloft.ui.kit import dialogs
from mindloft.ui.kit.controls import (
    Choice,
    ElidedLabel,
    button,
    column,
    fill,
    form,
    frame,
    label,
    line_edit,
    row,
)
from mindloft.ui.kit.drafting import TypedFields
from mindloft.ui.kit.fields import check_box
from mindloft.ui.kit.panels import Activity, Fold, card
from mindloft.ui.kit.tasks import launch


class AddForms(QWidget):
    def __init__(self, library: Library, drafts: Drafts) -> None:
        super().__init__()
        self._library = library
        self._activity = Activity()
        self._query = line_edit("Search for a model", "Search Hugging Face, or paste a model's link")
        self._query.returnPressed.connect(self._search)
        self._results = column(gap=0.5)
        browse = button(
            "From a file…",
            lambda: launch(self._browse(), self._activity.banner.show_error),
            icon="folder-open",
        )
        server = Fold(
            "From a server, such as Ollama or LM Studio", _ServerForm(library, self._activity, drafts)
        )
        search = row(self._query, button("Search", self._search), browse)
        self.setLayout(column(card(column(search, self._results), server), self._activity))

    async def _browse(self) -> None:
        if path := await dialogs.choose_file(self, "Add a model", "GGUF models (*.gguf);;All files (*)"):
            self._add(str(path))

    def _search(self) -> None:
        """A repository's name or link, or a file's path, needs no search."""
        query = self._query.text().strip()

        async def search(emit: Emit) -> str | None:
            found = await self._library.search(query)
            fill(self._results, [self._result(model.id, f"{model.downloads:,} downloads") for model in found])
            return None if found else f"No model that Mindloft can run is called “{query}”. Try fewer words."

        if parse_address(query) or Path(query).is_absolute():
            self._add(query)
        elif query:
            self._activity.start("Searching", search)
        else:
            self._query.setFocus()

    def _result(self, repo: str, facts: str) -> QWidget:
        add = button("Download", partial(self._add, repo))
        add.setAccessibleName(f"Download {repo}")
        return frame("", row(ElidedLabel(repo), label(facts, "small"), add, grow=0))

    def _add(self, source: str) -> None:
        async def run(emit: Emit) -> str:
            model = await self._library.add(source, emit)
            self._query.clear()
            fill(self._results, [])
            return f"Added {model.name}."

        self._activity.start("Checking the model", run)


class _ServerForm(QWidget):
    def __init__(self, library: Library, activity: Activity, drafts: Drafts) -> None:
        super().__init__()
        self._library, self._activity = library, activity
        self._address = line_edit("Server address", "Such as http://localhost:11434")
        self._key = line_edit("Server key", "If it needs one. Kept in the system keyring")
        self._key.setEchoMode(QLineEdit.EchoMode.Password)
        self._model = Choice("Server model", lambda _: None)
        self._context = line_edit(
            "Server context size", "In tokens (word pieces), if the server does not say"
        )
        self._context.setValidator(QIntValidator(0, CONTEXT[1], self))
        self._forwards = check_box("This address is local, but leads to another computer")
        self._sees = check_box("Its model takes pictures")
        for edit in (self._address, self._key, self._context):
            edit.returnPressed.connect(self._add)
        self._address.textChanged.connect(self._forget_models)
        models = frame("", row(self._model, button("List its models", self._list), grow=0))
        fields = {
            "Address": self._address,
            "Key": self._key,
            "Model": models,
            "How much it reads": self._context,
        }
        add = row(None, button("Add server", self._add, "primary"))
        self.setLayout(column(form({**fields, "": self._forwards, " ": self._sees}), add))
        self._forget_models()
        TypedFields(self, drafts, "server")

    def _forget_models(self) -> None:
        self._model.offer([("Not listed yet", "")], "")

    async def _fetch_models(self) -> list[str]:
        names = await self._library.served_at(self._address.text(), self._key.text())
        self._model.offer([(name, name) for name in names], self._model.currentData())
        return names

    def _list(self) -> None:
        async def run(emit: Emit) -> None:
            await self._fetch_models()
            self._model.setFocus()

        self._activity.start("Contacting the server", run)

    def _add(self) -> None:
        async def run(emit: Emit) -> str:
            if not self._model.currentData() and len(names := await self._fetch_models()) > 1:
                self._model.setFocus()
                return f"This server has {len(names)} models. Pick one, and press Add server again."
            context = int("".join(filter(str.isdecimal, self._context.text())) or 0)
            flags = {"forwards": self._forwards.isChecked(), "sees": self._sees.isChecked()}
            server = ServerForm(
                self._address.text(), self._model.currentData(), self._key.text(), "", context, **flags
            )
            model, warning = await self._library.add_server(server)
            for edit in (self._address, self._key, self._context):
                edit.clear()
            return f"Added {model.name}. {warning}".strip()

        self._activity.start("Contacting the server", run)
