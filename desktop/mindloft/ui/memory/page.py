"""The Memory page."""

from functools import partial
from typing import Any

from msgspec.structs import replace
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLayout, QWidget

from mindloft.agents.agent import Agent
from mindloft.agents.profiles import Agents
from mindloft.core.events import Emit
from mindloft.memory.exporting import export_memories
from mindloft.memory.long_term import LongTerm
from mindloft.ui.kit import dialogs
from mindloft.ui.kit.controls import Choice, button, column, fill, label, line_edit, row
from mindloft.ui.kit.panels import Activity, card, field, page, section
from mindloft.ui.kit.tasks import launch
from mindloft.ui.memory.proposals import ProposalCards

_FACTS = [("Ask me first", "ask"), ("Always remember", "always"), ("Never remember", "never")]
_EPISODES = [("Only chats that I pick", False), ("Every chat", True)]


class MemoryPage(QWidget):
    def __init__(self, long_term: LongTerm, agents: Agents, status: QWidget, listing: QWidget) -> None:
        super().__init__()
        self._index = long_term.index
        self._export_to = partial(export_memories, long_term.memories, long_term.tables)
        self._agents = agents
        self._activity = Activity()
        self._show_error = self._activity.banner.show_error
        self._consents = column()
        self._whose = Choice(
            "Whose memory settings", lambda _: launch(self._show_consents(), self._show_error)
        )
        self._embedder = line_edit("Embedding model")
        switch = button("Use", lambda: self._activity.start("Getting the model", self._use_embedder))
        self._embedder.returnPressed.connect(switch.click)
        about_embedder = (
            "For experts: the model that finds memories and passages by their meaning. Give any "
            "sentence-transformers model, by name or folder. Everything is then read again."
        )
        upkeep = card(
            column(field("Search model", about_embedder, column()), row(self._embedder, switch)),
            field(
                "Export",
                "All memories and your own tables, in one file (JSON).",
                button("Export…", lambda: launch(self._export(), self._show_error)),
            ),
        )
        self.setLayout(
            page(
                "Memory",
                "What your agents know beyond a single chat. It stays on this computer, "
                "and you can change or erase any of it.",
                column(status, ProposalCards(long_term.memories, lambda _: True, self._show_error), listing),
                section(
                    "What may be remembered",
                    row(label("For the agent", "muted"), self._whose, None),
                    self._consents,
                ),
                section("More", upkeep, self._activity),
            )
        )

    def showEvent(self, event: QShowEvent) -> None:
        self._embedder.setText(self._index.embedder)
        launch(self._show_consents(), self._show_error)

    async def _show_consents(self) -> None:
        agents = await self._agents.all()
        self._whose.offer([(agent.name, agent.id) for agent in agents], self._whose.currentData())
        fill(self._consents, [card(*self._consent_fields(agents[self._whose.currentIndex()]))])

    def _consent_fields(self, agent: Agent) -> list[QLayout]:
        facts = Choice(
            f"Lasting facts for {agent.name}",
            lambda value: launch(self._change(agent, remembering=value), self._show_error),
        )
        facts.offer(_FACTS, agent.remembering)
        episodes = Choice(
            f"Past chats for {agent.name}",
            lambda value: launch(self._change(agent, episodes=value), self._show_error),
        )
        episodes.offer(_EPISODES, agent.episodes)
        return [
            field(f"When {agent.name} hears a lasting fact", "“Remember that…” always works.", facts),
            field(
                f"Chats that {agent.name} can recall later",
                "To pick one, choose “Remember this chat” in its ⋯ menu.",
                episodes,
            ),
        ]

    async def _change(self, agent: Agent, **changes: Any) -> None:
        await self._agents.save(replace(await self._agents.find(agent.id), **changes))

    async def _use_embedder(self, emit: Emit) -> str:
        await self._index.use_embedder(self._embedder.text(), emit)
        return f"Search now uses {self._index.embedder}."

    async def _export(self) -> None:
        if path := await dialogs.choose_file(self, "Export", "JSON (*.json)", save_as="Mindloft memory.json"):
            await self._export_to(path)
            self._activity.banner.show_note(f"Written to {path.name}.")
