"""The model pool: which models there are, which one each task gets, and who may use a remote one."""

import asyncio
import re
from pathlib import Path

import msgspec

from mindloft.core.changes import Notifier
from mindloft.core.errors import ConsentError, InputError
from mindloft.foundation import catalogue
from mindloft.foundation.abilities import Abilities
from mindloft.foundation.options import Task
from mindloft.foundation.specs import LocalModel, ModelSpec
from mindloft.store.database import Database
from mindloft.store.settings import Setting, Settings

ASSIGNED: Setting[dict[str, str]] = Setting("assigned_models", dict[str, str], {})
_SPEEDS: Setting[dict[str, tuple[float, float]]] = Setting("speeds", dict[str, tuple[float, float]], {})
FALLBACK = "fallback"


class Pool:
    def __init__(self, database: Database, settings: Settings, folder: Path, budget: int) -> None:
        self._database = database
        self._settings = settings
        self.folder = folder
        self.budget = budget
        self._added: dict[str, ModelSpec] = {}
        self._consents: set[tuple[str, str]] = set()
        self._override: ModelSpec | None = None
        self.changed: Notifier[None] = Notifier()
        self.abilities = Abilities(settings, self.changed)

    async def load(self) -> None:
        rows = await self._database.run(lambda db: db.execute("SELECT id, body FROM models").fetchall())
        self._added = {key: msgspec.json.decode(body, type=ModelSpec) for key, body in rows}
        self._consents = await self._database.run(lambda db: set(db.execute("SELECT * FROM consents")))

    def models(self) -> list[ModelSpec]:
        """The catalogue, installed or not, and then whatever the user added."""
        return [*(listing.model(self.folder) for listing in catalogue.catalogue()), *self._added.values()]

    def get(self, model_id: str) -> ModelSpec | None:
        return next((model for model in self.models() if model.id == model_id), None)

    async def resolve(self, name: str) -> ModelSpec:
        """Find a model by its id or name, or take ``name`` as the path of a GGUF file."""
        if listing := catalogue.find_listing(name):
            return listing.model(self.folder)
        if model := self.get(name) or next(
            (each for each in self._added.values() if each.name == name), None
        ):
            return model
        if (path := Path(name).expanduser()).exists() or path.suffix == ".gguf":
            return await self.describe_file(path)
        known = ", ".join(model.id for model in self.models())
        raise InputError(f"There is no model called “{name}”. Give a GGUF file's path, or one of: {known}.")

    async def describe_file(self, path: Path, name: str = "", origin: str = "file") -> LocalModel:
        """The pool's entry for this file, or a new one that has not joined yet."""
        from mindloft.foundation.gguf_header import read_header

        path = path.absolute()
        header = await asyncio.to_thread(read_header, path)
        for model in self.models():
            if isinstance(model, LocalModel) and model.installed and model.path.samefile(path):
                return model
        name = name or (path.stem if path.suffix else header.name or path.name)
        facts = (header.size, header.cache_per_token, header.trained_context)
        return LocalModel(self.free_id(name), name, str(path), *facts, origin)

    def free_id(self, name: str) -> str:
        base = re.sub(r"[^\w.]+", "-", name.casefold()).strip("-") or "model"
        candidates = (base if number == 1 else f"{base}-{number}" for number in range(1, 10_000))
        return next(each for each in candidates if not self.get(each) and not catalogue.find_listing(each))

    async def put(self, model: ModelSpec) -> None:
        row = (model.id, msgspec.json.encode(model).decode())
        upsert = "INSERT INTO models VALUES (?1, ?2) ON CONFLICT DO UPDATE SET body = ?2"
        await self._database.run(lambda db: db.execute(upsert, row).close())
        self._added[model.id] = model
        self.changed.notify(None)

    async def drop(self, model: ModelSpec) -> None:
        """Forget a model, along with its tasks, consents, abilities and measured speed."""
        await self._database.run(
            lambda db: db.execute("DELETE FROM models WHERE id = ?", (model.id,)).close()
        )
        self._added.pop(model.id, None)
        self._consents = {consent for consent in self._consents if consent[1] != model.id}
        await self._settings.put(
            ASSIGNED, {k: v for k, v in self._settings.get(ASSIGNED).items() if v != model.id}
        )
        await self._settings.put(
            _SPEEDS, {k: v for k, v in self._settings.get(_SPEEDS).items() if k != model.id}
        )
        await self.abilities.drop(model)
        if self._override and self._override.id == model.id:
            self._override = None
        self.changed.notify(None)

    def assigned(self, role: str) -> ModelSpec | None:
        """The model that the user chose for a Task, or for FALLBACK."""
        return self.get(self._settings.get(ASSIGNED).get(role, ""))

    async def assign(self, role: str, model: ModelSpec | None) -> None:
        await self._settings.put(ASSIGNED, self._settings.get(ASSIGNED) | {role: model.id if model else ""})
        if role == Task.REPLY:
            self._override = None
        self.changed.notify(None)

    def override(self, model: ModelSpec) -> None:
        """Chat with ``model`` for this run, leaving the saved choice alone."""
        self._override = model
        self.changed.notify(None)

    @property
    def suggested(self) -> LocalModel:
        return catalogue.suggest(self.budget).model(self.folder)

    @property
    def chat_model(self) -> ModelSpec:
        return self._override or self.assigned(Task.REPLY) or self.suggested

    def candidates(self, task: Task, chosen: ModelSpec | None) -> list[ModelSpec]:
        """The models to try for a task, in order. Replies from a ``chosen`` model have no fall-back."""
        if chosen and task in (Task.REPLY, Task.CODE, Task.ACT):
            return [chosen]
        chat_model = chosen or self.chat_model
        local = [
            m for m in self.models() if isinstance(m, LocalModel) and m.installed and m.fits(self.budget)
        ]
        best_local = (
            self.suggested if self.suggested in local else max(local, key=lambda m: m.size, default=None)
        )
        order = [
            None if task is Task.REPLY else self.assigned(task),
            chat_model,
            self.assigned(FALLBACK),
            best_local,
        ]
        return list(
            dict.fromkeys(model for model in order if model and (model.installed or model == chat_model))
        )

    def is_allowed(self, agent_id: str, model: ModelSpec) -> bool:
        return not model.remote or (agent_id, model.id) in self._consents

    def require_consent(self, agent_id: str, model: ModelSpec) -> None:
        if not self.is_allowed(agent_id, model):
            message = f"{model.name} does not run on this computer, and this agent may not send chats to it."
            raise ConsentError(message, agent_id, model.id)

    async def set_consent(self, agent_id: str, model: ModelSpec, allowed: bool) -> None:
        if not model.remote:
            raise InputError(f"{model.name} runs on this computer, so it needs no consent.")
        consent = (agent_id, model.id)
        if allowed:
            await self._database.run(
                lambda db: db.execute("REPLACE INTO consents VALUES (?, ?)", consent).close()
            )
            self._consents.add(consent)
        else:
            self._consents.discard(consent)
            revoke = "DELETE FROM consents WHERE agent_id = ? AND model_id = ?"
            await self._database.run(lambda db: db.execute(revoke, consent).close())
        self.changed.notify(None)

    def speed(self, model: ModelSpec) -> tuple[float, float] | None:
        """Tokens a second read and written, as last measured on this computer."""
        return self._settings.get(_SPEEDS).get(model.id)

    async def record_speed(self, model: ModelSpec, speed: tuple[float, float]) -> None:
        await self._settings.put(_SPEEDS, self._settings.get(_SPEEDS) | {model.id: speed})
        self.changed.notify(None)
