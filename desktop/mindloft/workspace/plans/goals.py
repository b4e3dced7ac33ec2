"""Starts a goal or a workflow, and reads what the user says to one that is waiting for them."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from mindloft.core.errors import InputError
from mindloft.core.events import Event, Notice, Routed, Shown, Text
from mindloft.core.text import literal, shorten
from mindloft.core.tools import RunContext, Tool
from mindloft.core.widgets import ChoicesWidget
from mindloft.desk.desk import Desk
from mindloft.drives.goal_store import Goals
from mindloft.drives.goals import LONGEST_GOAL, Budget, Goal
from mindloft.drives.monitor import Monitor
from mindloft.drives.workflows import Workflows
from mindloft.foundation.options import Task
from mindloft.foundation.scheduler import Assignment, Scheduler
from mindloft.memory.words import content_words
from mindloft.specialists.workshop import Workshop
from mindloft.workspace.approvals import Earlier
from mindloft.workspace.calls import Runner
from mindloft.workspace.clerk.clerk import Clerk
from mindloft.workspace.plans import telling
from mindloft.workspace.plans.checks import Examiner
from mindloft.workspace.plans.drafter import Drafter
from mindloft.workspace.plans.language import ASK_USER, Functions, functions_of
from mindloft.workspace.plans.mentions import file_names
from mindloft.workspace.plans.model_step import ModelStep
from mindloft.workspace.plans.planner import Planner
from mindloft.workspace.plans.steps import Means
from mindloft.workspace.plans.workflow_learning import as_example, keep
from mindloft.workspace.plans.workflow_matching import Match, recognise
from mindloft.workspace.plans.workflow_steps import adopt
from mindloft.workspace.policies.stored import StoredPolicy
from mindloft.workspace.request import Order
from mindloft.workspace.situation import Situation

ROUTE, REPLAYED = "goal", "workflow"
_SHORT_FORMS = {
    telling.RUN: ("run", "yes"),
    telling.STEP: ("step",),
    telling.STOP: ("stop",),
    telling.YES: ("yes",),
    telling.NO: ("no",),
}
"""What ``goals resume`` takes in place of a button."""


async def _undecided(text: str) -> bool | None:
    return None


@dataclass(frozen=True)
class Pursuing:
    goals: Goals
    workflows: Workflows
    workshop: Workshop
    desk: Desk
    scheduler: Scheduler
    on_end: Callable[[Goal], Awaitable[None]]
    consent: Callable[[str], Awaitable[bool | None]] = _undecided
    """Whether a freely typed message is a yes or a no. None if it is neither."""
    running: dict[str, StoredPolicy] = field(default_factory=dict)
    """By chat."""

    async def take(self, situation: Situation) -> bool:
        goal = await self.goals.latest(situation.chat_id)
        if order := situation.request.order:
            await self._begin(situation, order, goal)
            return True
        if not goal or situation.request.call or situation.request.trigger:
            return False
        chosen = await self._chosen(situation.text, goal)
        if chosen == telling.LEARN:
            return situation.answer(ROUTE, await self._learn(goal))
        if goal.ended or (goal.state == "paused" and not chosen):
            return False
        await self._resume(situation, goal, chosen)
        return True

    async def take_workflow(self, situation: Situation) -> bool:
        """Start the workflow that a message asks for, by its name or in its very words."""
        request = situation.request
        if request.call or request.sources_only or request.attachments:
            return False
        if not (match := recognise(situation.text, await self.workflows.all())):
            return False
        if request.route_only:
            situation.turn.emit(Routed(REPLAYED))
            return True
        text = situation.text if match.values else ""
        order = Order(workflow=match.workflow.name, inputs=match.values, text=text)
        situation.request = replace(request, order=order)
        return await self.take(situation)

    def pause(self, chat_id: str) -> None:
        if policy := self.running.get(chat_id):
            policy.pausing = True

    async def stop(self, goal: Goal) -> None:
        """For a goal that is not being worked on."""
        await self.goals.stop(goal, "You stopped it.")

    async def _chosen(self, text: str, goal: Goal) -> str:
        """The button that a message stands for, if any."""
        words = text.strip(" .!").casefold()
        offered = telling.choices(goal) if goal.ended else (*telling.choices(goal), telling.STOP)
        for choice in offered:
            if words in (choice.casefold(), *_SHORT_FORMS.get(choice, ())):
                return choice
        if telling.RUN in offered and await self.consent(text):
            return telling.RUN
        if telling.YES in offered and (agreed := await self.consent(text)) is not None:
            return telling.YES if agreed else telling.NO
        return ""

    async def _begin(self, situation: Situation, order: Order, earlier: Goal | None) -> None:
        agent, request, text = situation.agent, situation.request, order.text or situation.text
        if len(text) > LONGEST_GOAL:
            raise InputError(f"A goal can have at most {LONGEST_GOAL:,} characters.")
        if earlier:
            await self.stop(earlier)
        limits = Budget(order.most_steps or agent.most_steps, agent.most_minutes * 60, agent.most_tokens)
        goal = Goal(situation.chat_id, text, limits, chain=request.chain, request=text)
        goal.show_plan, goal.learn = order.show_plan, order.learn
        goal.read_outside, goal.relayed = situation.read_outside, request.superior is not None
        plan = await self._recall(situation, order, goal)
        if not goal.workflow and _is_one_word(text):
            Monitor(goal).end("asking", "What exactly should I do, and to what?")
        await self._pursue(situation, goal, replan=not goal.fixed, plan=plan)

    async def _recall(self, situation: Situation, order: Order, goal: Goal) -> str:
        """Take up the workflow that was named, or that the goal asks for. Returns a learned one's plan."""
        if order.workflow:
            match: Match | None = Match(await self.workflows.get(order.workflow), dict(order.inputs))
        else:
            match = recognise(goal.text, await self.workflows.all())
        if not match:
            return ""
        workflow, values = match.workflow, match.values
        if situation.request.trigger:  # It offers inputs that the workflow may have no use for.
            values = {name: value for name, value in values.items() if name in workflow.examples}
        if workflow.learned:
            values = workflow.examples | values
            in_users_words = match.values and (order.text or not order.workflow)
            if not in_users_words:
                goal.text = goal.request = workflow.request(values)
        return adopt(goal, workflow, values, await self._functions())

    async def _functions(self) -> Functions:
        return functions_of(await self.workshop.toolbox.all())

    async def _resume(self, situation: Situation, goal: Goal, chosen: str) -> None:
        if chosen == telling.STOP:
            await self.stop(goal)
        elif chosen in (telling.YES, telling.NO):
            Monitor(goal).confirm(done=chosen == telling.YES)
        elif goal.fixed and not chosen and not telling.cut_off(goal):
            if (asked := goal.next_task()) and asked.tool == ASK_USER:
                asked.state, asked.result = "done", shorten(situation.text, 80)
                await self.goals.save(goal, asked, situation.text)
            goal.state = "working"
        else:
            if not chosen:
                _add_feedback(goal, situation)
            _settle_cut_off(goal, redo=chosen == telling.REDO)
            goal.state = "working"
        cut_off_planning = bool(goal.rulings) and goal.rulings[-1].verdict == "replan"
        replan = (not chosen or not goal.tasks or cut_off_planning) and not goal.fixed
        await self._pursue(situation, goal, replan=replan, once=chosen == telling.STEP)

    async def _pursue(
        self, situation: Situation, goal: Goal, *, replan: bool, plan: str = "", once: bool = False
    ) -> None:
        turn = situation.turn
        turn.emit(Routed(REPLAYED if goal.workflow else ROUTE))
        self.goals.live[goal.id] = goal
        try:
            if goal.state == "working":
                await self._work(situation, goal, replan=replan, plan=plan, once=once)
        finally:
            if goal.state == "working":  # The turn was stopped, or failed.
                goal.state, goal.outcome = "paused", "It was interrupted."
            self.running.pop(goal.chat_id, None)
            _credit(situation, goal)
            del self.goals.live[goal.id]
            await self.goals.save(goal)
            turn.emit(Text(telling.tell(goal)))
            if options := telling.choices(goal):
                turn.emit(Shown(ChoicesWidget(options)))
        if goal.state == "done" and goal.learn and not goal.workflow:
            turn.emit(Notice(await self._learn(goal)))
        if goal.state == "done" and not situation.caller.private:
            await self.on_end(goal)

    async def _work(self, situation: Situation, goal: Goal, *, replan: bool, plan: str, once: bool) -> None:
        def note_outside_text(_: Event) -> None:
            """A read is announced before its result is saved, so the two are stored together."""
            goal.read_outside = situation.read_outside

        _share_grants(goal, situation)
        if replan and not plan:  # Fetching the model is not on the goal's clock.
            await self.scheduler.run(Task.ACT, situation.caller, _loaded)
        tools = await self.workshop.toolbox.all()
        situation.read_outside |= _has_read_outside(goal, tools, situation.context)
        self.running[goal.chat_id] = policy = await self._policy(situation, goal, tools)
        policy.pausing = once
        earlier = Earlier("" if goal.relayed or goal.chain else goal.text, goal.contacted)
        runner = Runner(self.workshop.permissions, situation, earlier)
        with situation.turn.events.listening(note_outside_text):
            await policy.follow(runner, replan=replan, taught_plan=plan)

    async def _policy(self, situation: Situation, goal: Goal, tools: Sequence[Tool]) -> StoredPolicy:
        workshop, context = self.workshop, situation.context
        by_name, functions = {tool.name: tool for tool in tools}, functions_of(tools)
        taught = [
            as_example(workflow, functions) for workflow in await self.workflows.all() if workflow.learned
        ]
        planner = Planner(self.scheduler, workshop.finder, situation, tools, taught)
        examiner = Examiner(workshop.places, workshop.sandbox, context)
        means = Means(
            goal, self.goals, by_name, context, examiner, ModelStep(goal, situation, self.scheduler)
        )
        drafter = Drafter(planner, situation, by_name, workshop, self.goals, Clerk(self.desk, situation))
        return StoredPolicy(means, drafter, situation.turn)

    async def _learn(self, goal: Goal) -> str:
        goal.learn = True
        await self.goals.save(goal)
        workflow = await keep(self.workflows, goal, await self._functions())
        return f"Kept as the workflow “{literal(workflow.name)}”. A request like this one will now follow it."


def _is_one_word(text: str) -> bool:
    """In a script without spaces, a whole sentence looks like one."""
    return text.isascii() and len(content_words(text)) < 2 and not file_names(text)


def _add_feedback(goal: Goal, situation: Situation) -> None:
    if len(goal.text) + len(situation.text) >= LONGEST_GOAL:
        raise InputError(f"With what you add, a goal can have at most {LONGEST_GOAL:,} characters.")
    goal.text = f"{goal.text}\n{situation.text}"
    goal.plans, goal.doubts, goal.show_plan = [], [], situation.request.allowance.can_ask
    if not goal.fixed:
        goal.workflow = ""


def _settle_cut_off(goal: Goal, *, redo: bool) -> None:
    if not (task := telling.cut_off(goal)):
        return
    if redo:
        task.state, task.unchecked = "waiting", ""
    else:
        task.state, task.checks, task.result = "done", [], ""
        task.unchecked = f"“{task.text}” was cut off, and not checked."


def _share_grants(goal: Goal, situation: Situation) -> None:
    """What was granted in one of a goal's turns holds in the later ones."""
    given = situation.request.allowance
    goal.allow = list(dict.fromkeys([*goal.allow, *given.tools]))
    goal.hosts = list(dict.fromkeys([*goal.hosts, *given.hosts]))
    goal.folders = list(dict.fromkeys([*goal.folders, *map(str, given.folders)]))
    allowance = replace(given, tools=tuple(goal.allow), hosts=tuple(goal.hosts))
    folders = dict.fromkeys([*map(Path, goal.folders), *situation.context.folders])
    situation.request = replace(situation.request, allowance=allowance, chain=goal.chain)
    situation.context = replace(situation.context, folders=tuple(folders))


def _has_read_outside(goal: Goal, tools: list[Tool], context: RunContext) -> bool:
    """With no record of it, whatever the goal could have read counts. Planning looks at the files."""
    if goal.read_outside is not None:
        return goal.read_outside
    readers = {tool.name for tool in tools if tool.rules.outside}
    if any(task.tool in readers and task.state != "waiting" for task in goal.tasks):
        return True
    return bool(context.folders) and not goal.fixed


def _credit(situation: Situation, goal: Goal) -> None:
    if goal.workflow and goal.criticisms:
        situation.turn.emit(Notice(f"The workflow “{goal.workflow}” did not fit, so I planned afresh."))
        situation.turn.emit(Routed(ROUTE))
        goal.workflow = ""
    elif goal.workflow:
        situation.turn.emit(Notice(f"This follows the workflow “{goal.workflow}”."))


async def _loaded(assignment: Assignment) -> None:
    """Being given a model is all that is wanted."""
