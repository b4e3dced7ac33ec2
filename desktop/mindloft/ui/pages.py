"""Builds the other pages. Nothing here is imported until one of them is opened."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from mindloft.agents.agent import Agent
from mindloft.core.events import Emit, ignore
from mindloft.foundation.options import REPLY_OPTIONS
from mindloft.mind import Mind
from mindloft.server.switch import Switch
from mindloft.specialists.families import FAMILIES
from mindloft.studio.describing import describe_agent
from mindloft.ui.agents.editing import Services
from mindloft.ui.agents.form import Offer
from mindloft.ui.agents.page import AgentsPage
from mindloft.ui.agents.trigger_dialog import TriggerEditor
from mindloft.ui.chat.header import usable_models
from mindloft.ui.chat_pages import caller_for, chat_pane, forgetter_for, think_again
from mindloft.ui.documents.page import DocumentsPage
from mindloft.ui.inbox.page import InboxPage, InboxParts
from mindloft.ui.kit.controls import Action
from mindloft.ui.kit.panels import Activity
from mindloft.ui.memory.indexing import IndexingStatus
from mindloft.ui.memory.listing import MemoryList
from mindloft.ui.memory.page import MemoryPage
from mindloft.ui.memory.records import Records
from mindloft.ui.models.cards import Cards
from mindloft.ui.models.page import ModelsPage
from mindloft.ui.settings.data import DataCard
from mindloft.ui.settings.network import NetworkCard, NetworkParts
from mindloft.ui.settings.page import SettingsPage
from mindloft.ui.settings.serving import ServingCard
from mindloft.ui.tools.page import ToolsPage
from mindloft.ui.window import MainWindow
from mindloft.workspace.plans import workflow_tools
from mindloft.workspace.request import Allowance, TurnRequest
from mindloft.workspace.workspace import Workspace


def agents_page(
    mind: Mind, workspace: Workspace, open_models: Action, chat_with: Callable[[str], object]
) -> AgentsPage:
    async def offer() -> Offer:
        toolbox = mind.workshop.toolbox
        families = FAMILIES | {
            each.name: ("image" if each.kind == "images" else f"source:{each.id}",)
            for each in await toolbox.sources()
        }
        if any(each.as_tool for each in await mind.workspace.workflows.all()):
            families["Workflows"] = (workflow_tools.GROUP,)
        return Offer(usable_models(mind.pool), families, await toolbox.all(), _trigger_editor(mind))

    async def describe(description: str, form: Agent, emit: Emit) -> Agent:
        return await describe_agent(
            mind.scheduler, caller_for(mind, await mind.agents.find(), emit), description, form
        )

    trial = chat_pane(mind, workspace, open_models, small=True)
    trial.strip()
    return AgentsPage(Services(mind.studio, offer, describe, chat_with), trial)


def inbox_page(mind: Mind, open_chat: Callable[[str], object]) -> InboxPage:
    return InboxPage(
        InboxParts(
            mind.driver,
            mind.agents,
            mind.stream,
            mind.workspace.goals,
            _trigger_editor(mind),
            open_chat,
            partial(_asking, mind),
        )
    )


def chess_page(mind: Mind) -> QWidget:
    from mindloft.coach.coach import Answer
    from mindloft.coach.voice import word
    from mindloft.ui.chess.page import ChessPage
    from mindloft.ui.chess.parts import ChessParts

    async def reword(answer: Answer, show: Callable[[str], None]) -> None:
        agent = await mind.chess_coach()
        caller = caller_for(mind, agent, ignore)
        if (caller.model or mind.pool.chat_model).installed:
            with mind.idle.paused():
                show(
                    (
                        await word(
                            mind.scheduler, caller, agent, answer.board, answer.sentences, answer.good, show
                        )
                    ).text
                )

    finished = partial(mind.driver.firing.happened, "chess_game_finished")
    return ChessPage(
        ChessParts(mind.coach, mind.settings, mind.workspace.scene, mind.folders.chess, reword, finished)
    )


def workflows_page(mind: Mind, open_chat: Callable[[str], object]) -> QWidget:
    from mindloft.ui.workflows.page import WorkflowParts, WorkflowsPage

    parts = (mind.workspace.workflows, mind.workshop.toolbox, mind.agents, mind.stream)
    return WorkflowsPage(WorkflowParts(*parts, partial(_asking, mind), open_chat))


def learning_page(mind: Mind) -> QWidget:
    from mindloft.ui.learning.page import LearningPage

    return LearningPage(mind.school)


def teams_page(mind: Mind) -> QWidget:
    from mindloft.ui.teams.page import TeamsPage
    from mindloft.ui.teams.run_view import TeamParts

    asking, rethink = partial(_asking, mind), partial(think_again, mind)
    return TeamsPage(TeamParts(mind.director, asking, mind.delete_chat, rethink))


def _asking(mind: Mind) -> TurnRequest:
    return TurnRequest(mind.settings.get(REPLY_OPTIONS), allowance=Allowance(can_ask=True))


def memory_page(mind: Mind) -> MemoryPage:
    long_term = mind.long_term
    listing = MemoryList(forgetter_for(mind), long_term.recall, mind.indexer, mind.agents)
    return MemoryPage(
        long_term, mind.agents, IndexingStatus(mind.indexer), listing, Records(long_term.tables, mind.erasure)
    )


def documents_page(mind: Mind) -> DocumentsPage:
    return DocumentsPage(mind.long_term, mind.indexer)


def tools_page(mind: Mind) -> ToolsPage:
    return ToolsPage(mind.workshop, mind.agents, mind.settings, mind.workspace.scene)


def models_page(mind: Mind) -> ModelsPage:
    cards = Cards(mind.pool, mind.library, mind.downloads, mind.measure, mind.foundation.prober, Activity())
    return ModelsPage(cards, mind.agents)


def settings_page(mind: Mind, switch: Switch, window: MainWindow) -> SettingsPage:
    network = NetworkParts(mind.readiness, mind.connections, mind.erasure, mind.forbid_network)
    sections: dict[str, QWidget] = {
        "Offline": NetworkCard(mind.settings, network),
        "Other programs": ServingCard(mind.settings, switch),
        "Your data": DataCard(mind.folders, mind.back_up_to, window.close_for),
    }
    return SettingsPage(mind.settings, mind.folders.home, sections)


def _trigger_editor(mind: Mind) -> TriggerEditor:
    return TriggerEditor(mind.workshop.toolbox, mind.workspace.workflows, mind.folders.home)
