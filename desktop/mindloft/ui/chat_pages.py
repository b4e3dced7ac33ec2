"""Builds the chat page and its like, handing their views the few parts of the Mind that they need."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from mindloft.agents.agent import Agent
from mindloft.core.events import Emit
from mindloft.core.media import spell_place
from mindloft.core.trace import Call
from mindloft.core.widgets import Source
from mindloft.foundation.options import REPLY_OPTIONS
from mindloft.foundation.scheduler import Caller
from mindloft.mind import Mind
from mindloft.ui.chat.actions import ChatActions
from mindloft.ui.chat.addressee import Addressee
from mindloft.ui.chat.approval import ApprovalCard
from mindloft.ui.chat.composer import Composer
from mindloft.ui.chat.conversation import Conversation
from mindloft.ui.chat.header import Header
from mindloft.ui.chat.page import ChatPage
from mindloft.ui.chat.pane import ChatPane, PaneParts
from mindloft.ui.chat.sending import Sender
from mindloft.ui.chat.setup import SetupCard
from mindloft.ui.chat.sidebar import Sidebar
from mindloft.ui.chat.unsent import Unsent
from mindloft.ui.chat.welcome import Welcome
from mindloft.ui.inspector.follower import Follower
from mindloft.ui.inspector.panel import Inspector
from mindloft.ui.kit.controls import Action, show_menu
from mindloft.ui.kit.dropping import FileDrop
from mindloft.ui.kit.panels import Activity, Banner
from mindloft.ui.kit.tasks import launch
from mindloft.ui.memory.proposals import ProposalCards
from mindloft.ui.voice.controls import VoiceControls
from mindloft.workspace.workspace import Workspace

if TYPE_CHECKING:
    from mindloft.ui.memory.forgetting import Forgetter


def chat_page(mind: Mind, incognito: Workspace, open_models: Action) -> ChatPage:
    pane = chat_pane(mind, mind.workspace, open_models, "chat")
    actions = ChatActions(
        mind.chats,
        mind.agents,
        lambda: mind.importer,
        lambda: mind.exporter,
        mind.delete_chat,
        mind.remember_chat,
        Activity(),
        mind.workspace.projects,
        lambda: mind.project_contents,
        mind.workspace.drafts,
    )
    proposals = ProposalCards(
        mind.memories, lambda each: each.chat_id == pane.conversation.chat_id, pane.show_error
    )
    pane.conversation.changed.connect(lambda: proposals.refresh())
    pane.add_above_composer(proposals)
    pane.composer.allow_attachments(pane.show_error)
    FileDrop(pane, pane.composer.attach)
    sidebar = Sidebar(mind.chats, mind.search, mind.stream, actions)
    return ChatPage(sidebar, pane, actions, lambda: _incognito_pane(mind, incognito, open_models))


def _incognito_pane(mind: Mind, workspace: Workspace, open_models: Action) -> ChatPane:
    pane = chat_pane(mind, workspace, open_models, "incognito")
    note = Banner(closable=False)
    pane.add_above_composer(note)
    note.show_note("Incognito: nothing from this chat is saved or remembered. It is gone when you quit.")
    pane.header.more.clicked.connect(
        lambda: show_menu(pane.header.more, [("Start over", "plus", lambda: pane.open(None))])
    )
    pane.conversation.open(None)
    return pane


def caller_for(mind: Mind, agent: Agent, emit: Emit) -> Caller:
    """For a model call that belongs to no turn, and leaves nothing on disk."""
    return Caller(agent.id, mind.settings.get(REPLY_OPTIONS), emit, mind.pool.get(agent.model), private=True)


def forgetter_for(mind: Mind) -> "Forgetter":
    from mindloft.ui.memory.forgetting import Forgetter

    return Forgetter(mind.memories, mind.forgetting, mind.forget)


async def think_again(mind: Mind, parent: QWidget, agent_id: str | None, call: Call) -> None:
    from mindloft.ui.inspector.rethinking import compare
    from mindloft.workspace.rethinking import rethink

    agent = await mind.agents.find(agent_id)
    await compare(
        parent, call, lambda thought, emit: rethink(mind.scheduler, caller_for(mind, agent, emit), thought)
    )


async def _rate(mind: Mind, parent: Conversation, banner: Banner, message_id: str, good: bool) -> None:
    from mindloft.ui.chat.rating import rate

    examples = mind.school.examples

    async def undo() -> None:
        banner.hide()
        if example := await examples.rating(message_id):
            await examples.remove([example.id])

    if await rate(parent, examples, mind.messages, message_id, good=good):
        banner.show_note(
            "Kept as an example, in Labs, under Learning.",
            {"Undo": lambda: launch(undo(), banner.show_error)},
        )


def chat_pane(
    mind: Mind, workspace: Workspace, open_models: Action, name: str, *, small: bool = False
) -> ChatPane:
    """``name`` is the key of its unsent text."""
    banner, composer, inspector = Banner(), Composer(), Inspector()

    def try_it(text: str) -> None:
        composer.edit.setPlainText(text)
        composer.submitted.emit()

    def open_source(source: Source) -> None:
        from mindloft.memory.documents.pastes import source_of
        from mindloft.ui.documents.viewer import show_source

        place = spell_place(source.file, source.page, "page")
        workspace.scene.show(
            f"I have opened {place}, at the passage “{source.quote}”", source_of(source.document)
        )
        launch(show_source(conversation, mind.long_term, source), banner.show_error)

    welcome = Welcome(try_it, small=small)
    conversation = Conversation(
        workspace.chats, workspace.messages, workspace.stream, mind.memories, welcome, banner.show_error
    )
    conversation.intents.open_source.connect(open_source)
    conversation.intents.forget.connect(
        lambda key: launch(forgetter_for(mind).ask(conversation, key), banner.show_error)
    )
    conversation.intents.pictures = lambda chat_id, file: mind.long_term.pictures.attached(chat_id, file)
    conversation.intents.ratable = workspace is mind.workspace
    conversation.intents.rate.connect(
        lambda key, good: launch(_rate(mind, conversation, banner, key, good), banner.show_error)
    )
    addressee = Addressee(mind.agents, workspace.projects, conversation, banner.show_error)

    def add_monitor() -> None:
        from mindloft.ui.inspector.monitor_view import MonitorView

        inspector.add_monitor(monitor := MonitorView(workspace, conversation, addressee))
        monitor.wanted.connect(lambda: inspector.show_tab("Monitor"))

    inspector.opened.connect(add_monitor, Qt.ConnectionType.SingleShotConnection)

    def edit_thought(call: Call) -> None:
        banner.attempt(think_again(mind, inspector, addressee.agent.id if addressee.agent else None, call))

    inspector.editing.connect(edit_thought)
    unsent = Unsent(name, workspace.drafts, workspace.stream, conversation, composer, banner.show_error)
    sender = Sender(
        workspace.stream,
        workspace.prefetcher,
        mind.pool,
        addressee,
        mind.settings,
        conversation,
        composer,
        banner,
        unsent,
    )
    Follower(inspector, conversation, mind.agents, workspace.messages, workspace.traces, banner.show_error)
    header = Header(mind.pool, addressee, open_models, banner.show_error)
    pane = ChatPane(addressee, PaneParts(header, conversation, welcome, composer, inspector, banner, sender))
    pane.add_above_composer(unsent)
    VoiceControls(pane, workspace.stream, mind.senses, mind.settings)
    pane.add_above_composer(setup := SetupCard(mind.pool, mind.downloads, lambda: mind.library, open_models))
    setup.refresh()
    pane.add_above_composer(ApprovalCard(conversation, composer, can_remember=workspace is mind.workspace))
    return pane
