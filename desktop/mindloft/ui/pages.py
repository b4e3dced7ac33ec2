"""Builds the pages other than Chat. Each is imported when it is first opened."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from mindloft.agents.agent import Agent
from mindloft.core.events import Emit, ignore
from mindloft.foundation.options import REPLY_OPTIONS
from mindloft.mind import Mind
from mindloft.server.switch import Switch
from mindloft.ui.chat.header import usable_models
from mindloft.ui.chat.page import ChatPage
from mindloft.ui.chat_pages import caller_for, chat_pane, forgetter_for, think_again
from mindloft.ui.kit.panels import Activity, page, section
from mindloft.ui.places import TODAY
from mindloft.ui.quick.shortcut import GlobalShortcut
from mindloft.ui.window import MainWindow
from mindloft.workspace.request import Allowance, TurnRequest
from mindloft.workspace.workspace import Workspace

if TYPE_CHECKING:
    from mindloft.ui.triggers.dialog import TriggerEditor


@dataclass(frozen=True)
class Pages:
    mind: Mind
    incognito: Workspace
    window: MainWindow
    chat: ChatPage
    switch: Switch
    shortcut: GlobalShortcut

    def build(self, name: str) -> QWidget:
        builders: dict[str, Callable[[], QWidget]] = {
            TODAY: self._today,
            "Agents": self._agents,
            "Documents": self._documents,
            "Tables": self._tables,
            "Memory": self._memory,
            "Triggers": self._triggers,
            "Workflows": self._workflows,
            "Teams": partial(self._teams, in_labs=False),
            "Tools": self._tools,
            "Chess": self._chess,
            **dict.fromkeys(
                ("Learning", "Fine-tuning", "Reflection", "Cognition test"), partial(self._learning, name)
            ),
            "Worlds": partial(self._teams, in_labs=True),
            "General": self._general,
            "Models": self._models,
            "Your data": self._data,
        }
        return builders[name]()

    def _open_chat(self, chat_id: str) -> None:
        self.window.open_page("Chat")
        self.chat.open(chat_id)

    def _asking(self) -> TurnRequest:
        return TurnRequest(self.mind.settings.get(REPLY_OPTIONS), allowance=Allowance(can_ask=True))

    def _trigger_editor(self) -> "TriggerEditor":
        from mindloft.ui.triggers.dialog import TriggerEditor

        mind = self.mind
        return TriggerEditor(
            mind.workshop.toolbox, mind.workspace.workflows, mind.workspace.drafts, mind.folders.home
        )

    def _today(self) -> QWidget:
        from mindloft.ui.today.page import TodayPage, TodayParts
        from mindloft.ui.today.parts import DayParts

        mind = self.mind
        parts = (mind.driver, mind.agents, mind.stream, mind.workspace.goals)
        day = DayParts(mind.diary, mind.workshop.lists, mind.times, mind.initiative, mind.agents, mind.idle)
        return TodayPage(TodayParts(*parts, self._trigger_editor(), self._open_chat, self._asking), day)

    def _agents(self) -> QWidget:
        from mindloft.specialists.families import FAMILIES
        from mindloft.studio.describing import describe_agent
        from mindloft.ui.agents.editing import Services
        from mindloft.ui.agents.form import Offer
        from mindloft.ui.agents.page import AgentsPage
        from mindloft.workspace.plans import workflow_tools

        mind = self.mind

        async def offer() -> Offer:
            toolbox = mind.workshop.toolbox
            families = FAMILIES | {
                source.name: ("image" if source.kind == "images" else f"source:{source.id}",)
                for source in await toolbox.sources()
            }
            if any(workflow.as_tool for workflow in await mind.workspace.workflows.all()):
                families["Workflows"] = (workflow_tools.GROUP,)
            return Offer(usable_models(mind.pool), families, await toolbox.all(), self._trigger_editor())

        async def describe(description: str, form: Agent, emit: Emit) -> Agent:
            caller = caller_for(mind, await mind.agents.find(), emit)
            return await describe_agent(mind.scheduler, caller, description, form)

        def chat_with(agent_id: str) -> None:
            self.window.open_page("Chat")
            self.chat.start_with(agent_id)

        trial = chat_pane(mind, self.incognito, partial(self.window.open_page, "Models"), "trial", small=True)
        trial.strip()
        return AgentsPage(Services(mind.studio, mind.workspace.drafts, offer, describe, chat_with), trial)

    def _documents(self) -> QWidget:
        from mindloft.ui.documents.page import DocumentsPage

        return DocumentsPage(self.mind.long_term, self.mind.indexer, self._owners)

    async def _owners(self) -> dict[str, str]:
        """The name behind each scope but the shared one."""
        from mindloft.memory.scopes import of_agent, of_project

        agents, projects = await self.mind.agents.all(), await self.mind.workspace.projects.all()
        return {of_agent(agent.id): agent.name for agent in agents} | {
            of_project(project.id): f"the project {project.name}" for project in projects
        }

    def _tables(self) -> QWidget:
        from mindloft.ui.documents.tables_page import TablesPage
        from mindloft.ui.memory.records import Records

        return TablesPage(self.mind.long_term, Records(self.mind.long_term.tables, self.mind.erasure))

    def _memory(self) -> QWidget:
        from mindloft.ui.memory.indexing import IndexingStatus
        from mindloft.ui.memory.listing import MemoryList
        from mindloft.ui.memory.page import MemoryPage

        mind = self.mind
        listing = MemoryList(forgetter_for(mind), mind.long_term.recall, mind.indexer, self._owners)
        return MemoryPage(mind.long_term, mind.agents, IndexingStatus(mind.indexer), listing)

    def _triggers(self) -> QWidget:
        from mindloft.ui.triggers.page import TriggersPage

        return TriggersPage(self.mind.agents, self._trigger_editor())

    def _workflows(self) -> QWidget:
        from mindloft.ui.workflows.page import WorkflowParts, WorkflowsPage

        mind = self.mind
        parts = (
            mind.workspace.workflows,
            mind.workshop.toolbox,
            mind.agents,
            mind.stream,
            mind.workspace.drafts,
        )
        return WorkflowsPage(WorkflowParts(*parts, self._asking, self._open_chat))

    def _teams(self, *, in_labs: bool) -> QWidget:
        from mindloft.ui.teams.page import TEAMS, WORLDS, TeamsPage
        from mindloft.ui.teams.run_view import TeamParts

        mind = self.mind
        parts = TeamParts(mind.director, self._asking, mind.delete_chat, partial(think_again, mind))
        return TeamsPage(parts, mind.workspace.drafts, WORLDS if in_labs else TEAMS)

    def _tools(self) -> QWidget:
        from mindloft.ui.tools.page import ToolsPage

        mind = self.mind
        return ToolsPage(
            mind.workshop, mind.agents, mind.settings, mind.workspace.scene, mind.workspace.drafts
        )

    def _chess(self) -> QWidget:
        from mindloft.coach.talk.conversation import Conversation
        from mindloft.coach.talk.discussion import Answer
        from mindloft.coach.voice import word
        from mindloft.ui.chess.page import ChessPage
        from mindloft.ui.chess.parts import ChessParts

        mind = self.mind

        async def reword(answer: Answer, show: Callable[[str], None]) -> None:
            agent = await mind.chess_coach()
            caller = caller_for(mind, agent, ignore)
            if (caller.model or mind.pool.chat_model).installed:
                with mind.idle.paused():
                    told = (answer.board, answer.sentences, answer.good)
                    show((await word(mind.scheduler, caller, agent, *told, show)).text)

        @asynccontextmanager
        async def converse() -> AsyncIterator[Conversation]:
            with mind.idle.paused():
                yield Conversation(mind.coach, caller_for(mind, await mind.chess_coach(), ignore))

        finished = partial(mind.driver.firing.happened, "chess_game_finished")
        return ChessPage(
            ChessParts(
                mind.coach,
                mind.settings,
                mind.workspace.scene,
                mind.folders.chess,
                reword,
                converse,
                finished,
            )
        )

    def _learning(self, name: str) -> QWidget:
        from mindloft.ui.learning.page import LearningPage

        return LearningPage(self.mind.school, name)

    def _general(self) -> QWidget:
        from mindloft.ui.settings.page import SettingsPage
        from mindloft.ui.settings.quick_ask import QuickAskCard
        from mindloft.ui.settings.serving import ServingCard

        settings = self.mind.settings
        sections: dict[str, QWidget] = {
            "Quick ask": QuickAskCard(settings, self.shortcut),
            "Other programs": ServingCard(settings, self.switch),
        }
        return SettingsPage(settings, self.mind.folders.home, sections)

    def _models(self) -> QWidget:
        from mindloft.ui.models.cards import Cards
        from mindloft.ui.models.page import ModelsPage

        mind = self.mind
        cards = Cards(
            mind.pool, mind.library, mind.downloads, mind.measure, mind.foundation.prober, Activity()
        )
        return ModelsPage(cards, mind.agents, mind.workspace.drafts)

    def _data(self) -> QWidget:
        from mindloft.ui.settings.data import DataCard
        from mindloft.ui.settings.network import NetworkCard, NetworkParts

        mind, view = self.mind, QWidget()
        network = NetworkParts(mind.readiness, mind.connections, mind.erasure, mind.forbid_network)
        view.setLayout(
            page(
                "Your data",
                "Your chats, memories and documents stay on this computer.",
                section("Working offline", NetworkCard(mind.settings, network)),
                section(
                    "Storage and backups", DataCard(mind.folders, mind.back_up_to, self.window.close_for)
                ),
            )
        )
        return view
