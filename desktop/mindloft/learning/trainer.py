"""Fine-tuning from start to finish: estimate, train, convert, compare, adopt and roll back."""

import math
import random
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from dataclasses import replace as changed
from statistics import fmean

from msgspec.structs import replace

from mindloft.agents.agent import Agent
from mindloft.agents.profiles import Agents
from mindloft.chats.history import History
from mindloft.core.errors import InputError
from mindloft.core.events import Emit, Progress
from mindloft.core.meter import Meter
from mindloft.core.text import format_size
from mindloft.core.thought import Demonstration
from mindloft.core.workers.parent import Worker
from mindloft.foundation.catalogue import Listing
from mindloft.foundation.extras import TORCH
from mindloft.foundation.idle import Idle
from mindloft.foundation.options import ReplyOptions
from mindloft.foundation.parts import Foundation
from mindloft.foundation.profiles import Profile
from mindloft.foundation.scheduler import Caller
from mindloft.foundation.training import jobs
from mindloft.foundation.training.costs import Estimate, estimate
from mindloft.foundation.training.weights import listing_of, provide_weights, weights_folder
from mindloft.learning.trainings import Sample, Training, Trainings
from mindloft.learning.trials import Trial, labels_of, opening_thought
from mindloft.workspace.working_memory.layout import date_segments

_LARGEST_BATCH, _FEWEST_STEPS_A_PASS = 16, 8
_RATE, _WARM_UP = 1e-3, 0.1
_SAVE_EVERY_S = 15.0
_SILENCE_S = 1800.0
_YEARS_S = 2 * 365 * 86_400


def rate_at(step: int, steps: int) -> float:
    return _RATE * min((step + 1) / max(steps * _WARM_UP, 1), (steps - step) / (steps * (1 - _WARM_UP)), 1)


def batches(
    training: Training, samples: Sequence[Sample], agent: Agent, profile: Profile
) -> list[list[jobs.Sample]]:
    """The same each time, so that a training resumes where it stopped. Half are told the date, as a
    chat is.
    """
    chance, taught = random.Random(0), [each for each in samples if not each.held_out]
    size = min(math.ceil(len(taught) / _FEWEST_STEPS_A_PASS), _LARGEST_BATCH) or 1
    found = []
    for _ in range(training.passes):
        order = chance.sample(taught, len(taught))
        for start in range(0, len(order), size):
            date = date_segments(
                training.at + chance.random() * _YEARS_S, History(None, ())
            ) * chance.randint(0, 1)
            found.append(
                [
                    jobs.Sample(
                        opening_thought(profile, agent, each.asked, [*date, *each.context]), each.wanted
                    )
                    for each in order[start : start + size]
                ]
            )
    return found


@dataclass
class Trainer:
    trainings: Trainings
    agents: Agents
    foundation: Foundation
    idle: Idle
    running: set[str] = field(default_factory=set)
    _device: jobs.Device | None = None

    async def estimate(self, training: Training, emit: Emit) -> Estimate:
        """Of the steps that are left. Raises InputError if it would not fit in memory."""
        if not self._device:
            await TORCH.provide(emit)
            worker = Worker(jobs.WORKER, "The trainer")
            try:
                self._device = await worker.call(jobs.Probe(), jobs.Device, silence_s=_SILENCE_S)
            finally:
                await worker.close()
        pool, listing = self.foundation.pool, await self._listing(training)
        agent, samples = await self.agents.find(training.agent_id), await self.trainings.samples(training)
        left = batches(training, samples, agent, Profile())[len(training.losses) :]
        cost = estimate(
            left, listing.parameters, self._device, fetched=weights_folder(listing, pool.folder).exists()
        )
        if cost.memory > (room := self._device.memory or pool.budget):
            raise InputError(
                f"Training {listing.name} needs about {format_size(cost.memory)} of memory, and "
                f"{cost.device} can spare {format_size(room)}. Choose a smaller model."
            )
        return cost

    async def run(self, training: Training, options: ReplyOptions, emit: Emit) -> Training:
        """Start or resume it, and then compare. Cancelling loses at most the last few steps."""
        if self.running or training.state not in ("ready", "paused"):
            raise InputError(
                "Another training is under way." if self.running else "That training has finished."
            )
        self.running.add(training.id)
        try:
            agent = await self.agents.find(training.agent_id)
            model = (await self._listing(training)).model(self.foundation.pool.folder)
            caller = Caller(agent.id, options, emit, model, private=True)
            if not training.steps or len(training.losses) < training.steps:
                training = await self._train(training, agent, caller)
            return await self._compare(training, agent, caller)
        finally:
            self.running.discard(training.id)

    async def adopt(self, training: Training) -> None:
        """The agent moves to the adapter's model, if it used another."""
        if training.state != "won":
            raise InputError(
                "Only an adapter that has won on held-out samples, and is not in use, can be adopted."
            )
        agent = await self.agents.find(training.agent_id)
        await self.trainings.update(replace(training, adopted_at=time.time(), earlier_model=agent.model))
        await self.agents.save(replace(agent, model=training.model_id))

    async def roll_back(self, training: Training) -> None:
        if not training.adopted_at:
            raise InputError("That adapter is not in use.")
        agent = await self.agents.find(training.agent_id)
        await self.trainings.update(replace(training, adopted_at=0.0))
        if agent.model == training.model_id:
            await self.agents.save(replace(agent, model=training.earlier_model))

    async def release(self, training_id: str) -> None:
        """Take a training out of use, so that it can be deleted."""
        if training_id in self.running:
            raise InputError("Stop the training before deleting it.")
        if training := await self.trainings.adopted(training_id):
            await self.roll_back(training)

    async def delete(self, training: Training) -> None:
        await self.release(training.id)
        await self.trainings.erase(training)

    async def _listing(self, training: Training) -> Listing:
        return listing_of(await self.foundation.pool.resolve(training.model_id))

    async def _train(self, training: Training, agent: Agent, caller: Caller) -> Training:
        foundation, emit, listing = self.foundation, caller.emit, await self._listing(training)
        samples, model = await self.trainings.samples(training), listing.model(foundation.pool.folder)
        if len({each.held_out for each in samples}) < 2:
            raise InputError("Too few of its samples are left. Gather them again.")
        await self.estimate(training, emit)
        profile = (await foundation.scheduler.prepare(model, caller)).profile
        weights = await provide_weights(listing, foundation.pool.folder, emit)
        await foundation.residents.unload()
        steps = batches(training, samples, agent, profile)
        checkpoint, output = (foundation.adapters.place(training.id, each) for each in (".pt", ".gguf"))
        worker, meter = Worker(jobs.WORKER, "The trainer"), Meter(emit, f"Training {listing.name}")
        try:
            emit(Progress(f"Loading {listing.name} for training"))
            begin = jobs.Begin(str(weights), model.file, str(checkpoint))
            losses, saved = await worker.call(begin, list[float], silence_s=_SILENCE_S), time.monotonic()
            losses = [round(each, 4) for each in losses]
            for step in range(len(losses), len(steps)):
                training = await self.trainings.update(
                    replace(training, steps=len(steps), losses=tuple(losses))
                )
                meter.update(step / len(steps))
                await self.idle.quiet()
                advance = jobs.Advance(steps[step], rate_at(step, len(steps)))
                losses.append(round(await worker.call(advance, float, silence_s=_SILENCE_S), 4))
                if time.monotonic() - saved > _SAVE_EVERY_S:
                    await worker.call(jobs.Save(), bool, silence_s=_SILENCE_S)
                    saved = time.monotonic()
            await worker.call(jobs.Export(str(output)), bool, silence_s=_SILENCE_S)
        finally:
            await worker.close()
        await foundation.adapters.keep(training.id, output)
        training = await self.trainings.update(replace(training, steps=len(losses), losses=tuple(losses)))
        checkpoint.unlink(missing_ok=True)
        return training

    async def _compare(self, training: Training, agent: Agent, caller: Caller) -> Training:
        """Both sides run through llama.cpp. "Before" is the agent as it replies today, on its own model."""
        pool, samples = self.foundation.pool, await self.trainings.samples(training)
        held, labels = (
            [each for each in samples if each.held_out],
            labels_of([each.wanted for each in samples]),
        )
        own = pool.get(agent.model) or pool.chat_model
        usable = own.installed and pool.is_allowed(agent.id, own)
        sides = (
            changed(caller, model=own if usable else caller.model),
            changed(caller, adapter=await self.foundation.adapters.file(training.id)),
        )
        meter = Meter(caller.emit, f"Comparing on {len(held)} held-out samples")
        replies, scores = list[list[str]](), list[float]()
        for side in sides:
            trial, said = Trial(self.foundation.scheduler, side, labels), []
            for each in held:
                said.append(
                    await trial.reply(agent, each.asked, each.wanted, Demonstration(tuple(each.context)))
                )
                meter.update((len(replies) * len(held) + len(said)) / (2 * len(held)))
            replies.append(said)
            scores.append(round(fmean([*map(trial.score, said, [each.wanted for each in held])] or [0]), 3))
        compared = (
            replace(each, before=old, after=new) for each, old, new in zip(held, *replies, strict=True)
        )
        return await self.trainings.update(replace(training, before=scores[0], after=scores[1]), *compared)
