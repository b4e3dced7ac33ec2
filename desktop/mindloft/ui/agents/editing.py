"""The middle of the Agents page: one agent's form, with what can be done to it as a whole."""

import re
import time
import uuid
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, replace
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from mindloft.agents.agent import Agent
from mindloft.agents.profiles import Version
from mindloft.agents.sharing import Imported, exported
from mindloft.agents.validation import agent_problems
from mindloft.core.address_keys import without_address_keys
from mindloft.core.calls import as_json
from mindloft.core.events import Emit
from mindloft.core.folders import writing
from mindloft.core.text import shorten
from mindloft.drives.recurrence import spell_moment
from mindloft.store.drafts import Drafts
from mindloft.studio.studio import Reach, Studio
from mindloft.ui.agents.describing import Describer
from mindloft.ui.agents.form import AgentForm, Offer
from mindloft.ui.kit import dialogs
from mindloft.ui.kit.controls import (
    ElidedLabel,
    button,
    centred,
    column,
    fill,
    frame,
    icon_button,
    row,
    show_menu,
)
from mindloft.ui.kit.drafting import RESTORED, FormDraft, ask_about_leaving
from mindloft.ui.kit.panels import Banner, scrolling
from mindloft.ui.kit.tasks import launch, watch
from mindloft.workspace.request import TurnRequest

_MOST_VERSIONS = 20
_DRAFT = "agent"


@dataclass(frozen=True)
class Services:
    studio: Studio
    drafts: Drafts
    offer: Callable[[], Awaitable[Offer]]
    describe: Callable[[str, Agent, Emit], Awaitable[Agent]]
    chat_with: Callable[[str], object]


class _Unsaved(Struct, frozen=True):
    """A form's changes, as they are kept until they are saved."""

    agent: Agent
    allowed: frozenset[str]
    folders: tuple[str, ...]
    knowledge: tuple[str, ...]
    lore: tuple[str, ...]


class Editor(QWidget):
    drafted = Signal(Agent)
    opened = Signal(Agent)

    def __init__(self, services: Services) -> None:
        super().__init__()
        self._services = services
        self._studio = services.studio
        self._form: AgentForm | None = None
        self.saved: Agent | None = None
        """None for a new one."""
        self._reach = Reach()
        self._lore: Sequence[str] = ()
        self._others: list[Agent] = []
        self._insisting = False
        """A new form is not told off for its empty fields until Save is tried."""
        self.banner = Banner()
        self._title = ElidedLabel(kind="heading")
        self._save = button("Save", lambda: self.run(self.save()), "primary")
        self._chat = button("Chat", lambda: self.saved and services.chat_with(self.saved.id))
        self._more = icon_button("dots-three-bold", "Agent actions", self._offer_actions)
        self._describer = Describer(self._fill_in, self._studio.read, self.show_imported)
        self._holder = column()
        self._area = scrolling(centred(column(self._describer, self._holder, None, gap=3), pad=(2, 2)))
        header = frame("header", row(self._title, self._more, self._chat, self._save, pad=(2, 1), grow=0))
        self.setLayout(column(header, row(self.banner, pad=(2, 0)), self._area, gap=0))
        self._draft = FormDraft(self, services.drafts, _DRAFT, self._unsaved, lambda: self.run(self.save()))
        for notifier in (self._studio.agents.changed, self._studio.permissions.changed):
            watch(self, notifier, lambda _: self.run(self._follow_others()))

    @property
    def dirty(self) -> bool:
        form = self._form
        if not form or not self.saved:
            return bool(form and (form.agent().name or form.agent().persona))
        return (form.agent(), form.reach()) != (self.saved, self._reach)

    def run(self, work: Coroutine[Any, Any, object]) -> None:
        launch(work, self.banner.show_error)

    async def may_leave(self) -> bool:
        leaving = await ask_about_leaving(self, self._title.text()) if self.dirty else "discard"
        if leaving == "save":
            await self.save()
        return leaving == "discard" or not self.dirty

    async def restore(self) -> bool:
        """Show the changes that were unsaved when Mindloft last closed, if there were any."""
        if not (left := await self._services.drafts.get(_DRAFT, _Unsaved)):
            return False
        saved = next((agent for agent in await self._studio.agents.all() if agent.id == left.agent.id), None)
        await self._open(left.agent, saved, await self._studio.reach(saved) if saved else Reach())
        await self._present(
            left.agent,
            Reach(left.allowed, *(tuple(map(Path, paths)) for paths in (left.folders, left.knowledge))),
        )
        self._lore = left.lore
        self._follow_form()
        self._draft.keep()
        self.banner.show_note(RESTORED)
        return True

    async def try_out(self, request: TurnRequest) -> TurnRequest:
        if not (form := self._form):
            return request
        return await self._studio.try_out(request, form.agent(), self._reach, form.reach())

    def _unsaved(self) -> _Unsaved | None:
        if not (form := self._form) or not self.dirty:
            return None
        agent, reach = form.agent(), form.reach()
        agent = replace(agent, feeds=tuple(map(without_address_keys, agent.feeds)))
        folders, knowledge = tuple(map(str, reach.folders)), tuple(map(str, reach.knowledge))
        return _Unsaved(agent, reach.allowed, folders, knowledge, tuple(self._lore))

    async def show_saved(self, agent: Agent) -> None:
        await self._open(agent, agent, await self._studio.reach(agent))

    async def show_new(self, agent: Agent | None = None) -> None:
        await self._open(agent or Agent(uuid.uuid4().hex, "", ""), None, Reach())

    async def show_imported(self, found: Imported) -> None:
        await self.show_new(found.agent)
        self._lore = found.lore
        self.banner.show_note(
            " ".join(["It starts with no permissions. Look it over, and then save it.", *found.warnings])
        )

    async def save(self) -> None:
        if not (form := self._form):
            return
        self._insisting = True
        if problems := agent_problems(form.agent(), self._others):
            form.complain(problems)
            self._area.ensureWidgetVisible(form.bring_up(next(iter(problems))))
            return
        agent, was, now, lore = form.agent(), self._reach, form.reach(), self._lore
        warning = await self._studio.save(agent, was, now, lore)
        if (stored := await self._studio.agents.find(agent.id)).feeds != agent.feeds:
            agent = stored  # A key has gone from an address to the keyring.
            await self._present(agent, now)
        self.saved, self._reach, self._lore = agent, now, ()
        self.banner.hide()
        if warning:
            self.banner.show_note(warning)
        self._follow_form()
        self._draft.drop()
        self.opened.emit(agent)
        await self._studio.end_trial()

    async def _open(self, agent: Agent, saved: Agent | None, reach: Reach) -> None:
        await self._studio.end_trial()
        await self._present(agent, reach, "Basics")
        self.saved, self._reach, self._lore, self._insisting = saved, reach, (), saved is not None
        self.banner.hide()
        self._describer.clear()
        self._describer.setVisible(saved is None)
        self._area.verticalScrollBar().setValue(0)
        self._draft.keep()
        self._follow_form()
        self.opened.emit(agent)

    async def _present(self, agent: Agent, reach: Reach, tab: str = "") -> None:
        self._others, offer = await self._studio.agents.all(), await self._services.offer()
        tab = tab or (self._form.tab if self._form else "Basics")
        self._form = AgentForm(agent, reach, offer, self.banner.show_error)
        self._form.show_tab(tab)
        self._form.changed.connect(self._follow_form)
        fill(self._holder, [self._form])

    def _follow_form(self) -> None:
        if form := self._form:
            agent = form.agent()
            problems = agent_problems(agent, self._others)
            form.complain(
                {name: each for name, each in problems.items() if self._insisting or getattr(agent, name)}
            )
            self._title.setText(agent.name or "New agent")
            self._save.setEnabled(self.dirty or not self.saved)
            self._chat.setVisible(self.saved is not None)
            self._more.setVisible(self.saved is not None)
            self.drafted.emit(agent)

    async def _follow_others(self) -> None:
        """An untouched form shows a change that was made elsewhere."""
        self._others = await self._studio.agents.all()
        stored = next((each for each in self._others if self.saved and each.id == self.saved.id), None)
        reach = await self._studio.reach(stored) if stored else None
        if (
            stored
            and reach
            and self.saved
            and stored.id == self.saved.id
            and not self.dirty
            and (stored, reach) != (self.saved, self._reach)
        ):
            await self._present(stored, reach)
            self.saved, self._reach = stored, reach
            self._follow_form()

    async def _fill_in(self, description: str, emit: Emit) -> None:
        if form := self._form:
            agent = await self._services.describe(description, form.agent(), emit)
            if form is self._form:
                await self._present(
                    replace(agent, name=await self._studio.agents.free_name(agent.name)), form.reach()
                )
                self._follow_form()

    def _offer_actions(self) -> None:
        if agent := self.saved:
            entries = {
                ("Earlier versions", "clock-counter-clockwise"): self._offer_history,
                ("Duplicate", "copy"): self._duplicate,
                ("Export…", "export"): self._export,
                ("Remove…", "trash"): self._remove,
            }
            show_menu(
                self._more, [(*key, lambda act=act: self.run(act(agent))) for key, act in entries.items()]
            )

    async def _offer_history(self, agent: Agent) -> None:
        versions = (await self._studio.agents.history(agent.id))[:_MOST_VERSIONS]
        if not versions:
            self.banner.show_note(
                "It has not been changed yet. Each time you save, the version before is kept."
            )
            return

        def words(version: Version, after: Agent) -> str:
            changed = [
                name.replace("_", " ")
                for name, value in asdict(version.agent).items()
                if getattr(after, name) != value
            ]
            return (
                f"Until {spell_moment(version.replaced_at, time.time()).removeprefix('on ')}: "
                f"{shorten(', '.join(changed), 40)}"
            )

        later = [agent, *(each.agent for each in versions)]
        entries = [
            (words(each, after), "arrow-counter-clockwise", partial(self._restore, each))
            for each, after in zip(versions, later, strict=False)
        ]
        show_menu(self._more, entries)

    def _restore(self, version: Version) -> None:
        async def restore() -> None:
            await self._present(version.agent, self._form.reach() if self._form else self._reach)
            self._follow_form()
            self.banner.show_note("This is the earlier version. Save to go back to it.")

        self.run(restore())

    async def _duplicate(self, agent: Agent) -> None:
        if await self.may_leave():
            await self.show_imported(Imported(await self._studio.copy(self.saved or agent)))

    async def _export(self, agent: Agent) -> None:
        name = re.sub(r"[^\w -]+", "", agent.name).strip() or "Agent"
        if path := await dialogs.choose_file(self, "Export", "Agents (*.json)", save_as=f"{name}.json"):
            with writing(path) as file:
                print(as_json(exported(agent), 2), file=file)
            self.banner.show_note(f"The saved agent is in {path.name}, without its permissions or memories.")

    async def _remove(self, agent: Agent) -> None:
        consequence = (
            "Its own memories and documents are erased for good. Its chats and reminders go to another agent."
        )
        if await dialogs.confirm(self, f"Remove {agent.name}?", consequence, "Remove"):
            await self.show_saved(await self._studio.remove(agent))
