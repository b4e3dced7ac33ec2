"""The installed tools, by family or source, each with its permission and a way to try it."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from mindloft.agents.agent import Agent
from mindloft.core.calls import Arguments, Invocation
from mindloft.core.errors import ToolError
from mindloft.core.text import plural, shorten
from mindloft.core.tools import Result, Tool
from mindloft.specialists.added.sources import KEY, Source
from mindloft.specialists.families import FAMILIES
from mindloft.specialists.installing import Keys
from mindloft.specialists.titles import tool_title
from mindloft.specialists.toolbox import run_tool
from mindloft.specialists.workshop import Workshop
from mindloft.ui.kit import dialogs
from mindloft.ui.kit.controls import (
    ElidedLabel,
    button,
    column,
    fill,
    frame,
    label,
    line_edit,
    row,
    show_menu,
)
from mindloft.ui.kit.panels import Banner, Fold, card
from mindloft.ui.kit.tasks import Refresher, launch, watch
from mindloft.ui.tools.adding import edit_source
from mindloft.ui.tools.picking import is_built_in
from mindloft.ui.tools.trying import Trial
from mindloft.workspace.plans import workflow_tools
from mindloft.workspace.working_memory.scene import Scene

_MOST_SHOWN = 30


class ToolList(QWidget):
    def __init__(self, workshop: Workshop, agent: Callable[[], Awaitable[Agent]], scene: Scene) -> None:
        super().__init__()
        self._workshop = workshop
        self._agent = agent
        self._scene = scene
        self._banner = Banner()
        self._groups = column(gap=0.5)
        self._boxes: dict[str, QCheckBox] = {}
        self._always: set[str] = set()
        self._query = line_edit("Find a tool", "Find a tool")
        self.setLayout(column(self._query, self._banner, card(self._groups)))
        refresh = Refresher(self._reload, self._banner.show_error, 0.2)
        self._query.textChanged.connect(lambda: refresh())
        watch(self, workshop.toolbox.changed, refresh)
        refresh()

    async def _reload(self) -> None:
        toolbox, wanted = self._workshop.toolbox, self._query.text().casefold().split()
        sources, everything = await toolbox.sources(), await toolbox.all()
        self._boxes = {}
        await self.show_grants()
        tools = {
            each.name: each
            for each in everything
            if all(
                word in f"{each.name} {tool_title(each.name)} {each.description}".casefold()
                for word in wanted
            )
        }
        groups: list[tuple[str, list[Tool], Source | None]] = [
            (
                tool_title(each.name) if each.kind in ("http", "script") else each.name,
                [tools[one.tool_name] for one in each.operations if one.tool_name in tools],
                each,
            )
            for each in sources
        ]
        groups += [
            (title, [each for each in tools.values() if each.group in names], None)
            for title, names in FAMILIES.items()
        ]
        if lent := [each for each in tools.values() if each.group == workflow_tools.GROUP]:
            groups.append(("Workflows", lent, None))
        folds = [self._group(*each, opened=bool(wanted)) for each in groups if each[1] or not wanted]
        fill(self._groups, folds or [label("No tool matches.", "muted")])

    async def show_grants(self) -> None:
        self._always = set(await self._workshop.permissions.grants((await self._agent()).id))
        for name, box in self._boxes.items():
            box.setChecked(name in self._always)

    def _group(self, title: str, tools: Sequence[Tool], source: Source | None, *, opened: bool) -> QWidget:
        """Its rows are made when it is first opened."""
        rows = column(gap=1.5, pad=(2, 0.5))
        fold = Fold(f"{shorten(title, 44)} ({plural(len(tools), 'tool')})", frame("", rows), opened=opened)

        def populate() -> None:
            if not rows.count():
                more = [label("There are more; find them by name above.", "small")] * (
                    len(tools) > _MOST_SHOWN
                )
                fill(
                    rows,
                    [
                        *map(self._row, tools[:_MOST_SHOWN]),
                        *more,
                        *([self._manage(source)] if source else []),
                    ],
                )

        fold.toggle.clicked.connect(populate)
        if opened:
            populate()
        return fold

    def _row(self, tool: Tool) -> QWidget:
        trial, controls = column(), row()
        if tool.rules.may_ask:
            self._boxes[tool.name] = box = QCheckBox("Don't ask")
            box.setAccessibleName(f"Always allow: {tool_title(tool.name)}")
            box.setChecked(tool.name in self._always)
            box.clicked.connect(lambda always: launch(self._allow(tool, always), self._banner.show_error))
            controls.addWidget(box)
        attempt = button(
            "Try",
            lambda: fill(
                trial,
                []
                if trial.count()
                else [Trial(tool.name, tool.parameters, partial(self._run, tool), browses=is_built_in(tool))],
            ),
            "quiet",
        )
        attempt.setAccessibleName(f"Try: {tool_title(tool.name)}")
        controls.addWidget(attempt)
        words = column(
            ElidedLabel(tool_title(tool.name), "strong"),
            label(shorten(tool.description, 160), "small", wrap=True),
            gap=0,
        )
        return frame("", column(row(words, controls, grow=0), trial))

    def _manage(self, source: Source) -> QWidget:
        def ask_key(scheme: str) -> None:
            launch(self._set_key(source, scheme), self._banner.show_error)

        schemes = list(dict.fromkeys([*source.schemes, *source.secrets])) or [KEY]
        key = button(
            "Set key…",
            lambda: (
                show_menu(key, [(each, "key", partial(ask_key, each)) for each in schemes])
                if schemes[1:]
                else ask_key(schemes[0])
            ),
        )
        key.setEnabled(source.kind != "script")
        remove = button("Remove", lambda: launch(self._remove(source), self._banner.show_error), "danger")
        remove.setAccessibleName(f"Remove {source.name}")
        edit = button("Edit…", lambda: self._banner.attempt(edit_source(self, self._workshop, source)))
        edit.setAccessibleName(f"Edit {source.name}")
        return frame("", row(None, edit, key, remove))

    async def _allow(self, tool: Tool, always: bool) -> None:
        permissions = self._workshop.permissions
        await (permissions.grant if always else permissions.revoke)((await self._agent()).id, tool.name)

    async def _run(self, tool: Tool, arguments: Arguments) -> Result:
        tried = f"tried {shorten(str(Invocation(tool.name, arguments)), 120)} on the Tools page"
        try:
            result = await run_tool(tool, arguments, await self._workshop.context(await self._agent()))
        except ToolError as error:
            self._scene.note(f"{tried}, and it failed: {shorten(str(error), 200)}")
            raise
        self._scene.note(f"{tried}, and it gave: {shorten(result.text, 200)}")
        return result

    async def _set_key(self, source: Source, scheme: str) -> None:
        if secret := await dialogs.ask_text(
            self, f"The key for {source.name}", "", "Save", 4000, secret=True
        ):
            installed = await self._workshop.installer.set_keys(source, Keys({scheme: secret}))
            self._banner.show_note(" ".join(installed.warnings) or "The key is in the system keyring.")

    async def _remove(self, source: Source) -> None:
        if await dialogs.confirm(
            self, f"Remove {source.name}?", "Its tools, keys and permissions go with it.", "Remove"
        ):
            await self._workshop.installer.remove(source)
