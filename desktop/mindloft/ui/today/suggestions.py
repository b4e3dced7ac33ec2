"""What agents suggest, each with what it rests on, and the consent to their looking."""

from msgspec.structs import replace
from PySide6.QtWidgets import QWidget

from mindloft.agents.profiles import Agents
from mindloft.core.events import Emit
from mindloft.initiative.initiative import Initiative
from mindloft.initiative.suggestions import Suggestion
from mindloft.ui.kit.controls import ElidedLabel, button, column, fill, frame, label, row
from mindloft.ui.kit.panels import Activity
from mindloft.ui.kit.tasks import watch
from mindloft.ui.today.parts import Section

_OFFER = (
    "{name} can look through new documents, events and memories while the app is idle, and point out "
    "deadlines, clashes and overspending."
)


class SuggestionsView(Section):
    def __init__(self, initiative: Initiative, agents: Agents) -> None:
        super().__init__()
        self._initiative, self._agents = initiative, agents
        self._cards, self._activity = column(), Activity()
        self._look_now = button("Look now", self._start_looking, "quiet")
        heading = row(label("Suggestions", "heading"), None, self._look_now)
        self.setLayout(column(heading, self._cards, self.banner, self._activity, gap=0.5))
        for notifier in (initiative.suggestions.changed, agents.changed):
            watch(self, notifier, self.refresh)

    async def reload(self) -> None:
        agents = {agent.id: agent for agent in await self._agents.all()}
        is_allowed = any(agent.notices for agent in agents.values())
        self._look_now.setVisible(is_allowed)
        cards = [
            self._card(one, agents[one.agent_id].name) for one in await self._initiative.suggestions.shown()
        ]
        if not cards and is_allowed:
            cards = [label("Nothing to point out just now.", "muted")]
        elif not cards:
            allow = button("Let it look", lambda: self.banner.attempt(self._consent()))
            words = label(_OFFER.format(name=(await self._agents.find()).name), "muted", wrap=True)
            cards = [frame("", row(words, allow, gap=2, grow=0))]
        fill(self._cards, cards)

    def _card(self, suggestion: Suggestion, agent: str) -> QWidget:
        accept = button(suggestion.action, lambda: self.banner.attempt(self._accept(suggestion)))
        dismiss = button(
            "Not useful", lambda: self.banner.attempt(self._initiative.dismiss(suggestion)), "quiet"
        )
        lines = (
            label(suggestion.text, "strong", wrap=True),
            label(f"“{suggestion.quote}”", "muted", wrap=True),
        )
        foot = row(ElidedLabel(f"{suggestion.source} · {agent}", "small"), dismiss, accept, grow=0)
        return frame("card", column(*lines, foot, gap=0.5, pad=(2, 1.5)))

    async def _accept(self, suggestion: Suggestion) -> None:
        self.banner.show_note(" ".join((await self._initiative.accept(suggestion)).text.splitlines()))

    async def _consent(self) -> None:
        await self._agents.save(replace(await self._agents.find(), notices=True))
        self._start_looking()

    def _start_looking(self) -> None:
        self._activity.start("Looking at what is new", self._look)

    async def _look(self, emit: Emit) -> str:
        for agent in await self._agents.all():
            if agent.notices:
                await self._initiative.look_now(agent, emit)
        return (
            ""
            if self._initiative.budget.seconds_left
            else "Today's time is used. The rest waits until tomorrow."
        )
