"""``mindloft train`` and ``cognition``."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import msgspec

from mindloft.cli.command import Command, Options, Report, listed, option
from mindloft.cli.commands.learning import OfAgent
from mindloft.core.events import Emit, Notice
from mindloft.foundation.options import REPLY_OPTIONS
from mindloft.mind import Mind

if TYPE_CHECKING:
    from mindloft.learning.trainings import Training


class Prepare(OfAgent):
    student: Annotated[str, option("the catalogue model to train")] = "smollm2-360m"
    source: Annotated[
        list[str] | str, option("chats, workflows, teacher, documents or chess; may be repeated")
    ] = "chats"
    teacher: Annotated[str | None, option("a larger model in the pool")] = None
    count: Annotated[int, option("samples from each source that makes them")] = 40
    passes: Annotated[int, option("passes over the samples")] = 2


class Id(Options):
    id: Annotated[str, option("a training's id", positional=True)]


class Test(OfAgent):
    model: Annotated[str | None, option("a model id or a GGUF path", path="if it exists")] = None
    bare: Annotated[bool, option("test the model alone, with no agent round it")] = False
    data: Annotated[
        str | None, option("a folder of CoSMIC's CSV files, to ask in place of ours", path="always")
    ] = None
    count: Annotated[int | None, option("questions on each faculty: 20, or all of --data")] = None
    seed: Annotated[int, option("from which the built-in questions are made")] = 0


def _described(training: "Training") -> dict[str, Any]:
    return msgspec.structs.asdict(training) | {"state": training.state}


def _line(training: "Training") -> str:
    scores = (
        f"  {training.before:.0%} before, {training.after:.0%} after" if training.after is not None else ""
    )
    return f"{training.id}  {training.state:<8}{training.model_id}{scores}"


async def prepare(mind: Mind, options: Prepare, emit: Emit) -> Report:
    from mindloft.learning.gathering import Syllabus
    from mindloft.learning.trainings import NOT_UNTRAINED

    school, agent = mind.school, await mind.agents.find(options.agent)
    teacher = await mind.pool.resolve(options.teacher) if options.teacher else None
    syllabus = Syllabus(
        await mind.pool.resolve(options.student),
        listed(options.source),
        options.count,
        options.passes,
        teacher,
    )
    training = await school.recaller.prepare(agent, syllabus, school.caller(agent, emit))
    estimate = await school.trainer.estimate(training, emit)
    emit(Notice(NOT_UNTRAINED))
    text = (
        f"{estimate}\nTo read the samples: mindloft train show {training.id}\nTo "
        f"approve them and start: mindloft train run {training.id}"
    )
    return Report(_described(training) | {"estimate": estimate}, text)


async def show(mind: Mind, options: Id, emit: Emit) -> Report:
    trainings = mind.school.trainer.trainings
    samples = await trainings.samples(training := await trainings.get(options.id))
    lines = [
        f"{'held out' if each.held_out else 'taught'}: {each.asked}\n  {each.wanted}" for each in samples
    ]
    return Report(_described(training) | {"samples": samples}, "\n".join([*lines, _line(training)]))


async def run(mind: Mind, options: Id, emit: Emit) -> Report:
    trainer = mind.school.trainer
    training = await trainer.run(
        await trainer.trainings.get(options.id), mind.settings.get(REPLY_OPTIONS), emit
    )
    return Report(
        _described(training),
        _line(training) + f"\nTo use it: mindloft train adopt {training.id}" * (training.state == "won"),
    )


async def list_trainings(mind: Mind, options: OfAgent, emit: Emit) -> Report:
    found = await mind.school.trainer.trainings.of((await mind.agents.find(options.agent)).id)
    return Report(list(map(_described, found)), "\n".join(map(_line, found)) or "There are no trainings yet.")


def _changing(verb: str, method: str, summary: str) -> Command:
    async def change(mind: Mind, options: Id, emit: Emit) -> Report:
        trainer = mind.school.trainer
        await getattr(trainer, method)(await trainer.trainings.get(options.id))
        return Report({verb: options.id}, "Done.")

    return Command(f"train {verb}", summary, Id, change)


async def cognition(mind: Mind, options: Test, emit: Emit) -> Report:
    from mindloft.learning.cognition.examiner import USUAL_QUESTIONS

    agent, data = await mind.agents.find(options.agent), Path(options.data) if options.data else None
    caller = mind.school.caller(agent, emit)
    if options.model:
        caller = replace(caller, model=await mind.pool.resolve(options.model))
    usual = 0 if data else USUAL_QUESTIONS
    count = usual if options.count is None else options.count
    exam = await mind.school.examiner.examine(
        None if options.bare else agent, caller, count, data, options.seed
    )
    lines = [
        f"{exam.subject}, on the {exam.questions} questions",
        *(f"{name:<14}{score:.2f}" for name, score in exam.scores.items()),
    ]
    figures = {"scores": exam.scores, "first_moves": exam.first_moves, "reasoning_graded_by": exam.graded_by}
    note = (
        "Reasoning was graded by a rule, which gives at most 0.80. "
        "You can grade it in Labs, under Cognition test."
    )
    return Report(figures | msgspec.structs.asdict(exam), "\n".join([*lines, note]))


COMMANDS = (
    Command("train prepare", "gather samples, and estimate time and memory", Prepare, prepare),
    Command("train show", "show a training's samples and scores", Id, show),
    Command("train run", "start or resume it, then compare before and after", Id, run),
    Command("train list", "list an agent's trainings", OfAgent, list_trainings),
    _changing("adopt", "adopt", "have the agent use an adapter that won"),
    _changing("rollback", "roll_back", "stop using it"),
    _changing("delete", "delete", "delete a training, with its samples and adapter"),
    Command("cognition", "score an agent or a model on five faculties", Test, cognition),
)
