"""Whether a call may go ahead in this turn."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from mindloft.chats.records import new_id
from mindloft.core.calls import Approval, Invocation, Verdict
from mindloft.core.events import Shown
from mindloft.core.phrases import Phrase
from mindloft.core.tools import Tool
from mindloft.core.widgets import ApprovalWidget, DiffWidget
from mindloft.specialists.builtin.places import Places
from mindloft.specialists.permissions import Permissions
from mindloft.workspace.digests import file_digests
from mindloft.workspace.situation import Situation

_WARNING = "A page, a document or a service's answer has been read, and its text may be behind this call."
_AFTER_OUTSIDE_TEXT = "after outside text"
"""In place of a grant's host: the user chose "always" with that warning in front of them."""


@dataclass(frozen=True)
class Earlier:
    """What a goal brings from its earlier turns."""

    typed: str = ""
    """The user's own words."""
    contacted: set[str] = field(default_factory=set)
    """The gate adds to it."""


async def grant_always(
    permissions: Permissions, agent_ids: Sequence[str], tool: Tool, approval: Approval
) -> None:
    """The grant reaches only as far as what the user was shown."""
    if tool.rules.always_asks:
        return
    warned = _WARNING in approval.warning
    scope = _AFTER_OUTSIDE_TEXT if warned and tool.rules.personal else approval.host
    for agent_id in agent_ids:
        for name in tool.parts(approval.call.arguments):
            await permissions.grant(agent_id, name, scope)


class Gate:
    def __init__(
        self, permissions: Permissions, situation: Situation, earlier: Earlier | None = None
    ) -> None:
        self._permissions = permissions
        self._situation = situation
        self._for_goal = earlier is not None
        self._earlier = earlier or Earlier()
        self._one_at_a_time = asyncio.Lock()

    async def refusal(
        self,
        tool: Tool,
        call: Invocation,
        *,
        dictated: bool = False,
        doubtful: bool = False,
        preview: str = "",
    ) -> Phrase | None:
        """Why the call is not to run; None if it may. Waits for the user where they can be asked.

        ``dictated`` says that the user gave this very call, so that no model chose any of it.
        """
        situation = self._situation
        steered = tool.rules.personal and situation.read_outside and not dictated
        if not (tool.rules.asks or steered or doubtful):
            return None
        host = tool.host(call.arguments)
        async with self._one_at_a_time:
            allowed = await self._is_allowed(tool, call, steered=steered)
            known = host in self._earlier.contacted or bool(dictated and situation.request.trigger)
            new_host = not known and await self.doubts(host)
            if new_host or not allowed:
                if not situation.request.allowance.can_ask:
                    flags = [] if allowed else [f"--allow {name}" for name in tool.parts(call.arguments)]
                    if new_host:
                        flags.append(f"--allow-host {host}")
                    if preview:
                        situation.turn.emit(Shown(DiffWidget("Not applied", preview)))
                    return Phrase("It needs your approval. To give it, add {flags}.", flags=" ".join(flags))
                approval = Approval(
                    new_id(), call, tool.effect, host, self._warning(new_host or steered), preview
                )
                if not await self._ask(tool, approval, dictated=dictated):
                    return Phrase("You declined it.")
            if host:
                self._earlier.contacted.add(host)
        return None

    async def doubts(self, host: str) -> bool:
        """Whether outside text, rather than the user, may have chosen this host."""
        situation = self._situation
        if not host or not situation.read_outside:
            return False
        if host in situation.request.allowance.hosts or self._named(host):
            return False
        return not all(any(host in hosts for hosts in grants.values()) for grants in await self._grants())

    async def _is_allowed(self, tool: Tool, call: Invocation, *, steered: bool) -> bool:
        def is_listed(name: str) -> bool:
            return any(fnmatchcase(name, pattern) for pattern in self._situation.request.allowance.tools)

        unlisted = [name for name in tool.parts(call.arguments) if not is_listed(name)]
        if is_listed(tool.name) or not unlisted:
            return True
        if tool.rules.always_asks:
            return False
        # A tool that asks only after outside text can have been allowed for no other case.
        if steered and tool.rules.asks:
            return all(_AFTER_OUTSIDE_TEXT in grants.get(tool.name, ()) for grants in await self._grants())
        return all(tool.name in grants or grants.keys() >= set(unlisted) for grants in await self._grants())

    def _warning(self, may_be_steered: bool) -> str:
        situation = self._situation
        warnings = [f"{situation.agent.name} is asking."] if situation.request.superior else []
        if may_be_steered:
            warnings.append(_WARNING)
        return " ".join(warnings)

    async def _ask(self, tool: Tool, approval: Approval, *, dictated: bool) -> bool:
        situation = self._situation
        verdict = await self._verdict(tool, approval, dictated=dictated)
        if verdict == "always" and not situation.caller.private:
            await grant_always(self._permissions, self._agents, tool, approval)
        return verdict != "no"

    async def _verdict(self, tool: Tool, approval: Approval, *, dictated: bool) -> Verdict:
        """A goal or a team resumes by itself and asks again, and a helper's turn ends with the one above."""
        situation, request = self._situation, self._situation.request
        if request.superior:
            return await request.superior.ask(approval)
        if self._for_goal or request.work or situation.caller.private:
            return await situation.turn.ask(approval)
        places = Places(self._permissions.own_data)
        kept = ApprovalWidget(
            approval,
            await file_digests(tool, approval.call.arguments, places, situation.context),
            folders=tuple(str(folder.resolve()) for folder in request.allowance.folders),
            doubted=not dictated and await self.doubts(approval.host),
        )
        return await situation.turn.ask_lastingly(kept)

    @property
    def _agents(self) -> tuple[str, ...]:
        """This one and those that it works for. Each must allow a call."""
        return (*self._situation.context.above, self._situation.agent.id)

    async def _grants(self) -> list[dict[str, set[str]]]:
        return [await self._permissions.grants(agent_id) for agent_id in self._agents]

    def _named(self, host: str) -> bool:
        """Whether the user typed this very host in their message, or in the goal that it carries on."""
        request = self._situation.request
        message = "" if request.call or request.superior or request.chain else self._situation.text
        pattern = rf"(?<![\w.@-]){re.escape(host)}(?![\w-]|[.:]\w)"
        return bool(re.search(pattern, f"{self._earlier.typed}\n{message}", re.IGNORECASE))
