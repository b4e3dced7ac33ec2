"""Starting, pausing, resuming and stopping runs. Each stretch of one is a turn in a chat of its own."""

import asyncio
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import msgspec

from mindloft.agents.profiles import Agents
from mindloft.core.errors import InputError
from mindloft.core.events import Cited, Routed, Text
from mindloft.core.text import clean, format_wait, literal
from mindloft.drives.goals import LONGEST_GOAL, Budget, Goal
from mindloft.drives.monitor import Monitor
from mindloft.foundation.extras import SPEECH
from mindloft.foundation.parts import Foundation
from mindloft.memory.long_term import LongTerm
from mindloft.specialists.permissions import real_folder
from mindloft.specialists.workshop import Workshop
from mindloft.teams.crew import ROUTE, Crew, PausedError
from mindloft.teams.files import Files
from mindloft.teams.hierarchy import conducting
from mindloft.teams.hierarchy.managing import ModelAuthor
from mindloft.teams.hierarchy.planning import Planner
from mindloft.teams.hierarchy.playbook import Playbook
from mindloft.teams.pair import Pair
from mindloft.teams.records import EVERYONE, USER, Member, Run, Said, Team
from mindloft.teams.society import living, minds
from mindloft.teams.store import Teams
from mindloft.teams.survey import Survey
from mindloft.teams.tabling import hand_over
from mindloft.workspace.plans.metering import metered
from mindloft.workspace.plans.telling import OPENINGS
from mindloft.workspace.request import TurnRequest
from mindloft.workspace.situation import Situation
from mindloft.workspace.turn import Turn
from mindloft.workspace.workspace import Workspace

WORLD_TASKS = {
    "explore": "See as much of the world as you can.",
    "blocks": "Find and dig as many diamonds as you can.",
    "object": "Find the object that was named, within 200 blocks.",
    "image": "Find the thing in the picture, within 200 blocks.",
    "sound": "Find what makes the sound, within 200 blocks.",
}
_MOST_STEPS = 2000
_TYPICAL_SPEED = (50.0, 8.0)


@dataclass
class Director:
    teams: Teams
    workspace: Workspace
    agents: Agents
    foundation: Foundation
    long_term: LongTerm
    workshop: Callable[[], Workshop]
    worlds: Path
    _pausing: set[str] = field(default_factory=set)
    """A pause can be asked for before the run's turn has got to its work."""

    async def start(self, team: Team, text: str, turn_request: TurnRequest) -> tuple[Run, Turn]:
        team.check()
        text = WORLD_TASKS[team.world.task] if team.world else clean(text).strip()
        if not 0 < len(text) <= LONGEST_GOAL:
            raise InputError(f"A team's task needs between 1 and {LONGEST_GOAL:,} characters.")
        goal = Goal(
            "",
            text,
            Budget(_MOST_STEPS, team.minutes * 60, team.tokens),
            allow=list(turn_request.allowance.tools),
        )
        goal.folders = [
            str(real_folder(each)) for each in (*map(Path, team.folders), *turn_request.allowance.folders)
        ]
        run = Run(team, goal, await self._cast(team))
        return run, await self._send(run, text, turn_request)

    async def resume(self, run: Run, turn_request: TurnRequest) -> Turn:
        if run.goal.state != "paused":
            raise InputError("Only a paused run can go on.")
        run.goal.allow = list(dict.fromkeys([*run.goal.allow, *turn_request.allowance.tools]))
        return await self._send(run, "Go on.", turn_request)

    def pause(self, run: Run) -> None:
        if run.goal.state == "working":
            self._pausing.add(run.id)

    async def stop(self, run: Run) -> None:
        await self.workspace.stream.stop(run.goal.chat_id)
        if not run.goal.ended:
            Monitor(run.goal).end("stopped", "You stopped it.")
            await self.teams.record(run)

    async def confirm(self, run: Run, *, done: bool) -> None:
        if run.goal.state != "confirming":
            raise InputError("That run is not waiting for you to check it.")
        Monitor(run.goal).confirm(done=done)
        await self.teams.record(run)

    async def speak(self, run: Run, text: str) -> None:
        """The team takes it up at its next step."""
        if run.goal.ended or not 0 < len(text := clean(text).strip()) <= LONGEST_GOAL:
            raise InputError(f"A team can be told up to {LONGEST_GOAL:,} characters, until its run ends.")
        run.heard.append(text)
        if run.goal.state in ("confirming", "asking"):
            run.goal.state = "paused"
        await self.teams.record(run, [Said(run.id, USER, EVERYONE, text)] * (run.team.form != "society"))

    async def interview(self, run: Run, name: str, question: str, turn_request: TurnRequest) -> Turn:
        member = run.member(name)
        if run.team.form != "society" or run.goal.state == "working":
            raise InputError("Members of a society can be interviewed, once it is paused or has ended.")

        async def ask(situation: Situation) -> None:
            crew = self._crew(run, situation)
            answer, recalled = await self._society(crew).interview(member, question)
            crew.say(USER, member.name, question)
            crew.say(member.name, USER, answer)
            await crew.save()
            traced = [
                f"- {minds.clock(e.hour)}, {literal(e.source or 'own')}: {literal(e.text)}" for e in recalled
            ]
            situation.answer(ROUTE, "\n".join([literal(answer), "", "From these memories:", *traced]))

        return await self.workspace.stream.send(question, replace(turn_request, work=ask), run.goal.chat_id)

    def estimate(self, team: Team) -> str:
        """For a society, whose calls can be counted beforehand."""
        pool = self.foundation.pool
        speed = pool.speed(pool.chat_model)
        seconds = living.estimate(team, speed or _TYPICAL_SPEED)
        basis = (
            "at the speed measured here"
            if speed
            else "on a two-core computer. You can measure this one in Settings, under Models"
        )
        return f"About {format_wait(seconds)} {basis}." + " That is longer than its time limit." * (
            seconds > team.minutes * 60
        )

    async def _cast(self, team: Team) -> list[Member]:
        managed, counts, members = team.form == "hierarchy", Counter[str](), list[Member]()
        for number, key in enumerate(islice(cycle(team.agents), team.size + managed)):
            agent = await self.agents.find(key)
            while (name := agent.name + f" {counts[key] + 1}" * bool(counts[key])) in [
                e.name for e in members
            ]:
                counts[key] += 1
            role = (
                ("Instructor", "Worker")[number]
                if team.form == "pair"
                else "Manager" * (managed and not number)
            )
            members.append(
                Member(name, agent.id, role, members[0].name if members and team.form != "society" else "")
            )
        return members

    async def _send(self, run: Run, text: str, turn_request: TurnRequest) -> Turn:
        goal = run.goal
        allowance = replace(
            turn_request.allowance, tools=tuple(goal.allow), folders=tuple(map(Path, goal.folders))
        )
        turn_request = replace(
            turn_request, agent=run.members[0].agent_id, allowance=allowance, work=partial(self._work, run)
        )
        turn = await self.workspace.stream.send(text, turn_request, goal.chat_id or None)
        goal.chat_id, goal.state = turn.reply.chat_id, "working"
        return turn

    def _crew(self, run: Run, situation: Situation) -> Crew:
        scheduler, pool = self.foundation.scheduler, self.foundation.pool
        return Crew(
            run,
            situation,
            self.workspace.stream,
            scheduler,
            pool,
            self.teams,
            lambda: run.id in self._pausing,
        )

    async def _work(self, run: Run, situation: Situation) -> None:
        goal, turn = run.goal, situation.turn
        goal.chat_id, goal.state, goal.outcome = situation.chat_id, "working", ""
        self.teams.live[run.id], crew = run, self._crew(run, situation)
        turn.emit(Routed(ROUTE))
        try:
            await crew.save()
            if not run.team.world or run.team.world.policy == "model":  # Fetching it is not on the clock.
                await self.foundation.scheduler.prepare(crew.models()[0], situation.caller)
            async with metered(goal, turn):
                await self._form(crew)
        except PausedError:
            goal.state = "paused"
        except TimeoutError:
            goal.spent.seconds = max(goal.spent.seconds, goal.limits.seconds * (not Monitor(goal).exceeded()))
            crew.end("stopped", Monitor(goal).exceeded(), run.answer)
        except InputError as error:
            crew.end("failed", str(error))
            raise
        finally:
            if goal.state == "working":
                goal.state, goal.outcome = "paused", "It was interrupted."
            del self.teams.live[run.id]
            self._pausing.discard(run.id)
            await crew.save()
            turn.emit(Text(f"{OPENINGS[goal.state]} {literal(goal.outcome)}\n\n{run.answer}"))

    async def _form(self, crew: Crew) -> None:
        team = crew.run.team
        if team.form == "pair":
            await Pair(crew, self.workspace.goals).work()
        elif team.form == "society":
            await self._society(crew).work()
        else:
            await (self._in_world(crew) if team.world else self._on_files(crew))

    def _society(self, crew: Crew) -> living.Society:
        return living.Society(crew, self.agents, self.foundation.encoders)

    async def _playbook(self, run: Run, task: str) -> Playbook:
        return Playbook(task, await self.teams.plays(run, task))

    async def _on_files(self, crew: Crew) -> None:
        run, saved = crew.run, msgspec.convert(crew.run.progress or {}, conducting.Progress)
        if saved.environment:
            survey = msgspec.convert(saved.environment, Survey)
        else:
            survey = await asyncio.to_thread(Survey.of, crew.situation, self.workshop().places)
        files = Files(crew, survey, self.workshop().places, self.long_term.intake, self.foundation.encoders)
        try:
            await files.prepare()
            planner = Planner(run, files, ModelAuthor(crew, self.workshop().permissions))
            playbook = await self._playbook(run, files.task)
            await conducting.Hierarchy(crew, files, playbook, saved, planner).work()
        finally:
            run.answer = survey.answer()
            for each in survey.found:
                crew.situation.turn.emit(Cited(each))
        if not survey.readings:
            crew.end("done" if survey.read else "failed", files.describe(), run.answer)
            return
        saving = await hand_over(survey, self.workshop(), crew.situation)
        told = saving.result.answer or f"The table was not saved. {literal(saving.reason)}"
        crew.end("done" if saving.succeeded else "paused", files.describe(), f"{told}\n\n{run.answer}")

    async def _in_world(self, crew: Crew) -> None:
        from mindloft.teams.world.expedition import set_out
        from mindloft.teams.world.server import open_world

        plan, emit = crew.run.team.world, crew.situation.turn.emit
        assert plan
        author = ModelAuthor(crew, self.workshop().permissions) if plan.policy == "model" else None
        playbook = await self._playbook(crew.run, f"world {plan.task}")
        await SPEECH.provide(emit)  # It decodes the world's sounds.
        async with open_world(self.worlds, plan.seed, emit) as server:
            figures, described = await set_out(crew, server, plan, playbook, author)
        crew.run.figures = figures
        verdict = (
            ""
            if plan.task in ("explore", "blocks")
            else " The goal was " + ("found." if figures["success"] else "not found.")
        )
        crew.end("done" if figures["success"] else "failed", described + verdict)
