"""The forms that add tools: an OpenAPI file, an HTTP call or a script, an MCP server, and an image server."""

from collections.abc import Awaitable, Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from mindloft.core.errors import InputError, MindloftError
from mindloft.core.events import Emit
from mindloft.core.text import plural
from mindloft.core.tools import RunContext
from mindloft.specialists.added.forms import METHODS, ToolForm, form_of, image_source, source_of
from mindloft.specialists.added.sources import KEY, Source
from mindloft.specialists.installing import Installed, Keys
from mindloft.specialists.workshop import Workshop
from mindloft.store.drafts import Drafts
from mindloft.ui.kit import dialogs
from mindloft.ui.kit.controls import (
    Choice,
    button,
    column,
    fill,
    form,
    frame,
    label,
    line_edit,
    row,
    text_box,
)
from mindloft.ui.kit.drafting import TypedFields
from mindloft.ui.kit.panels import Activity, Fold, card
from mindloft.ui.kit.tasks import launch
from mindloft.ui.kit.theme import GRID, theme
from mindloft.ui.tools.trying import Trial

_SCRIPT = "Python script"


def _secret(name: str, placeholder: str = "If it needs one. Kept in the system keyring") -> QLineEdit:
    edit = line_edit(name, placeholder)
    edit.setEchoMode(QLineEdit.EchoMode.Password)
    return edit


def _keys(edit: QLineEdit) -> Keys:
    return Keys({KEY: edit.text().strip()} if edit.text().strip() else {})


class _AddForm(QWidget):
    """Keeps what was typed until the tool has been added."""

    added = Signal()

    def __init__(self, workshop: Workshop, editing: Source | None) -> None:
        super().__init__()
        self._editing = editing
        self._workshop = workshop
        self._installer = workshop.installer
        self._activity = Activity()

    def _install(self, install: Callable[[], Awaitable[Installed]]) -> None:
        async def work(emit: Emit) -> str:
            installed = await install()
            self._clear()
            added = f"Added {plural(len(installed.source.operations), 'tool')}."
            warnings = [*installed.warnings, *await self._workshop.prepare_search(emit)]
            if not installed.warnings:
                self.added.emit()
            return " ".join([added, *warnings])

        self._activity.start("Adding", work)

    def _clear(self) -> None:
        for edit in self.findChildren(QLineEdit):
            edit.clear()


class _OpenApiForm(_AddForm):
    def __init__(self, workshop: Workshop, editing: Source | None) -> None:
        super().__init__(workshop, editing)
        self._place = line_edit("OpenAPI file", "A file or an address; version 2.0, 3.0 or 3.1")
        base, key = (
            line_edit("Base URL", "Only to replace the server that the file names"),
            _secret("API key"),
        )
        browse = button("Browse…", lambda: launch(self._browse(), self._activity.banner.show_error))

        async def install() -> Installed:
            if not self._place.text().strip():
                raise InputError("Choose a file, or give its address.")
            return await self._installer.import_openapi(
                self._place.text().strip(), base.text(), _keys(key), replacing=editing
            )

        fields = form({"File": frame("", row(self._place, browse)), "Base URL": base, "Key": key})
        self.setLayout(
            column(
                fields,
                row(None, button("Import", partial(self._install, install), "primary")),
                self._activity,
            )
        )

    async def _browse(self) -> None:
        if path := await dialogs.choose_file(
            self, "Import an API", "OpenAPI (*.json *.yaml *.yml);;All files (*)"
        ):
            self._place.setText(str(path))


class _OwnForm(_AddForm):
    def __init__(self, workshop: Workshop, editing: Source | None) -> None:
        super().__init__(workshop, editing)
        self._name = line_edit("Tool name", "weather")
        self._purpose = line_edit(
            "What it does", "Get the forecast for a city. Agents find it by these words"
        )
        self._inputs = line_edit("Inputs", "city, days?: integer    (a ? makes one optional)")
        self._kind = Choice("Kind", lambda _: self._show_kind())
        self._kind.offer([*((f"HTTP {each}", each) for each in METHODS), (_SCRIPT, _SCRIPT)], "GET")
        self._url = line_edit("Address", "https://example.org/forecast/{city}")
        self._key, self._key_place = (
            _secret("Tool key"),
            line_edit("Where the key goes", "bearer, basic, header:NAME or query:NAME"),
        )
        self._script = text_box("Script", "Each input is a variable. Print the result.", 6)
        self._script.setFont(theme().code_font())
        self._fields = form(
            {
                "Name": self._name,
                "What it does": self._purpose,
                "Inputs": self._inputs,
                "Kind": self._kind,
                "Address": self._url,
                "Key": self._key,
                "Key goes in": self._key_place,
                "Script": self._script,
            }
        )
        self._trial = column()
        save = button("Save tool", partial(self._install, self._save), "primary")
        self.setLayout(
            column(self._fields, row(None, button("Try", self._try), save), self._activity, self._trial)
        )
        if editing:
            self._fill(form_of(editing))
        self._show_kind()

    def _fill(self, given: ToolForm) -> None:
        edits = (self._name, self._purpose, self._inputs, self._url, self._key_place)
        texts = (given.name, given.description, given.inputs, given.url, given.key_place)
        for edit, text in zip(edits, texts, strict=True):
            edit.setText(text)
        self._script.setPlainText(given.script)
        self._kind.setCurrentIndex(self._kind.findData(_SCRIPT if given.script else given.method))
        self._key.setPlaceholderText("Leave it empty to keep the key, if the host is the same")

    def _show_kind(self) -> None:
        for each in (self._url, self._key, self._key_place, self._script):
            self._fields.setRowVisible(each, (self._kind.currentData() == _SCRIPT) == (each is self._script))

    def _read(self) -> ToolForm:
        about = (self._name.text(), self._purpose.text(), self._inputs.text())
        if self._kind.currentData() == _SCRIPT:
            return ToolForm(*about, script=self._script.toPlainText())
        return ToolForm(*about, self._url.text(), self._kind.currentData(), self._key_place.text())

    async def _save(self) -> Installed:
        return await self._installer.install(source_of(self._read()), _keys(self._key), self._editing)

    def _try(self) -> None:
        self._activity.banner.hide()
        try:
            (operation,) = source_of(self._read()).operations
        except MindloftError as error:
            self._activity.banner.show_error(str(error))
            return
        trial = Trial(
            operation.name,
            operation.parameters,
            lambda arguments: self._installer.try_out(
                source_of(self._read()), _keys(self._key), arguments, RunContext("")
            ),
        )
        fill(self._trial, [trial])
        if not operation.parameters["properties"]:
            trial.start()

    def _clear(self) -> None:
        super()._clear()
        self._script.clear()
        fill(self._trial, [])


class _McpForm(_AddForm):
    def __init__(self, workshop: Workshop, editing: Source | None) -> None:
        super().__init__(workshop, editing)
        name, address = (
            line_edit("MCP name", "Notes"),
            line_edit("MCP address", "A command, an http address, or pasted JSON settings"),
        )
        key, variable = (
            _secret("MCP key"),
            line_edit("MCP key variable", "For a command: the variable that it reads the key from"),
        )

        async def install() -> Installed:
            keys = Keys({variable.text().strip(): key.text()}) if variable.text().strip() else _keys(key)
            return await self._installer.add_mcp(name.text(), address.text(), keys, editing)

        name.setText(editing.name if editing else "")
        address.setText(editing.address if editing else "")
        warning = label(
            "A command runs with all your rights, outside any sandbox. Add only one that you trust.",
            "small",
            wrap=True,
        )
        fields = form({"Name": name, "Start it with": address, "Key": key, "Key's variable": variable})
        self.setLayout(
            column(
                fields,
                row(warning, button("Connect", partial(self._install, install), "primary"), grow=0),
                self._activity,
            )
        )


class _ImageForm(_AddForm):
    def __init__(self, workshop: Workshop, editing: Source | None) -> None:
        super().__init__(workshop, editing)
        url, key = (
            line_edit("Image server address", "A server with OpenAI's images API"),
            _secret("Image server key"),
        )
        model = line_edit("Image model", "Only needed if it serves several")

        async def install() -> Installed:
            return await self._installer.install(image_source(url.text(), model.text()), _keys(key), editing)

        url.setText(editing.address if editing else "")
        model.setText(editing.model if editing else "")
        add = button("Add image server", partial(self._install, install), "primary")
        self.setLayout(
            column(form({"Address": url, "Model": model, "Key": key}), row(None, add), self._activity)
        )


async def edit_source(parent: QWidget, workshop: Workshop, source: Source) -> None:
    """The form that added it, filled in. An OpenAPI file has to be chosen again."""
    kinds = {"openapi": _OpenApiForm, "mcp": _McpForm, "images": _ImageForm}
    dialog, fields = dialogs.Dialog(parent), kinds.get(source.kind, _OwnForm)(workshop, source)
    dialog.setMinimumWidth(GRID * 76)
    fields.added.connect(dialog.accept)
    heading = row(label(f"Edit {source.name}", "heading", wrap=True), button("Cancel", dialog.reject), grow=0)
    dialog.setLayout(column(heading, fields, gap=2, pad=(3, 3)))
    await dialogs.answer(dialog, lambda: None)


def add_forms(workshop: Workshop, drafts: Drafts) -> QWidget:
    forms = {
        "A web service, from its OpenAPI file": _OpenApiForm,
        "A web address or a Python script of your own": _OwnForm,
        "A tool server (MCP)": _McpForm,
        "A server that draws pictures": _ImageForm,
    }
    view = card(column(*(Fold(title, kind(workshop, None)) for title, kind in forms.items()), gap=0.5))
    TypedFields(view, drafts, "tool")
    return view
