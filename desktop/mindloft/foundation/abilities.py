"""What each model can do with tools, and so how closely it is led."""

from enum import StrEnum
from typing import Literal

from mindloft.core.changes import Notifier
from mindloft.foundation.profiles import named_profile
from mindloft.foundation.specs import ModelSpec, ServerModel
from mindloft.store.settings import Setting, Settings

Lead = Literal["guided", "native", "capable"]
"""guided: our own notation, taught by examples. native: the model's own tool calls, with few tools and short
limits. capable: its own calls, with the whole conversation, every everyday tool, more steps and longer
results."""
MEANINGS: dict[Lead, str] = {
    "guided": "It is shown examples of how to ask for a tool, which suits small models.",
    "native": "It calls tools in its own way, with few tools and short limits.",
    "capable": "It gets the whole chat, all the everyday tools, more steps and longer results.",
}


class Quirk(StrEnum):
    """Something that a server's model has been found to refuse or need. The values are stored."""

    COMPLETION_TOKENS = "completion_tokens"
    NO_TEMPERATURE = "no_temperature"
    NO_STREAM_OPTIONS = "no_stream_options"
    NO_TEMPLATE_OPTIONS = "no_template_options"
    SOME_EFFORT = "some_effort"
    NO_EFFORT = "no_effort"
    CANNOT_INSIST = "cannot_insist"
    ALWAYS_THINKS = "always_thinks"


_QUIRKS: Setting[dict[str, set[Quirk]]] = Setting("server_quirks", dict[str, set[Quirk]], {})
_CHOSEN: Setting[dict[str, Lead]] = Setting("chosen_leads", dict[str, Lead], {})
_FOUND: Setting[dict[str, Lead]] = Setting("found_leads", dict[str, Lead], {})


class Abilities:
    """Answers from memory: nothing here loads a model or contacts a server."""

    def __init__(self, settings: Settings, changed: Notifier[None]) -> None:
        self._settings = settings
        self._changed = changed

    def of(self, model: ModelSpec) -> Lead:
        """The user's choice, or else the automatic one."""
        return self.chosen(model) or self.automatic(model)

    def chosen(self, model: ModelSpec) -> Lead | None:
        return self._settings.get(_CHOSEN).get(model.id)

    def automatic(self, model: ModelSpec) -> Lead:
        """What is known of the model, or else what suits most of its kind."""
        return self.known(model) or ("native" if isinstance(model, ServerModel) else "guided")

    def known(self, model: ModelSpec) -> Lead | None:
        """What its family's profile says, or else what was found by trying it."""
        if named_profile(model.name).guided:
            return "guided"
        return self._settings.get(_FOUND).get(model.id)

    async def choose(self, model: ModelSpec, lead: Lead | None) -> None:
        """Keep the user's choice. None goes back to the automatic one."""
        await self._put(_CHOSEN, model, lead)

    async def record(self, model: ModelSpec, lead: Lead) -> None:
        """Keep what was found by trying the model."""
        await self._put(_FOUND, model, lead)

    async def refused_tools(self, model: ModelSpec) -> None:
        """Note that its server rejects requests with tools. A choice of the user's still comes first."""
        await self.record(model, "guided")

    def quirks(self, model: ModelSpec) -> set[Quirk]:
        return self._settings.get(_QUIRKS).get(model.id, set())

    async def keep_quirks(self, model: ModelSpec, quirks: set[Quirk]) -> None:
        if quirks != self.quirks(model):
            known = self._settings.get(_QUIRKS) | {model.id: quirks}
            await self._settings.put(_QUIRKS, {key: found for key, found in known.items() if found})

    async def drop(self, model: ModelSpec) -> None:
        await self.keep_quirks(model, set())
        await self._put(_CHOSEN, model, None)
        await self._put(_FOUND, model, None)

    async def _put(self, setting: Setting[dict[str, Lead]], model: ModelSpec, lead: Lead | None) -> None:
        leads = dict(self._settings.get(setting))
        if leads.get(model.id) == lead:
            return
        if lead:
            leads[model.id] = lead
        else:
            del leads[model.id]
        await self._settings.put(setting, leads)
        self._changed.notify(None)
