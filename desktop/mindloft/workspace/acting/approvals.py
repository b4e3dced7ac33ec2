"""Whether a call may go ahead in this turn."""

import asyncio
import re
from fnmatch import fnmatchcase

from mindloft.chats.records import new_id
from mindloft.core.calls import Approval, Invocation
from mindloft.core.tools import Tool
from mindloft.specialists.permissions import Permissions
from mindloft.workspace.situation import Situation

_NEW_HOST = "This turn has read a page, a document or a service's answer, whose text may be behind this call."


class Gate:
    def __init__(self, permissions: Permissions, situation: Situation) -> None:
        self._permissions = permissions
        self._situation = situation
        self._contacted: set[str] = set()
        self._one_at_a_time = asyncio.Lock()

    async def refusal(self, tool: Tool, call: Invocation) -> str:
        """Why the call is not to run; empty if it may. Waits for the user where they can be asked."""
        if not tool.rules.asks:
            return ""
        situation, leave, host = self._situation, self._situation.manner.leave, tool.host(call.arguments)
        agents = (*situation.context.above, situation.agent.id)
        async with self._one_at_a_time:
            grants = [await self._permissions.grants(each) for each in agents]
            allowed = all(tool.name in each for each in grants) or any(
                fnmatchcase(tool.name, each) for each in leave.tools
            )
            shared = set.intersection(*(set[str]().union(*each.values()) for each in grants))
            known = self._contacted.union(leave.hosts, shared)
            suspect = bool(host) and situation.read_outside and host not in known and not self._named(host)
            if suspect or not allowed:
                if not leave.can_ask:
                    flags = [f"--allow {tool.name}"] * (not allowed) + [f"--allow-host {host}"] * suspect
                    return f"It needs your approval. To give it, add {' '.join(flags)}."
                superior = situation.manner.superior
                warnings = [f"{situation.agent.name} is asking."] * bool(superior) + [_NEW_HOST] * suspect
                ask = superior.ask if superior else situation.turn.ask
                verdict = await ask(Approval(new_id(), call, tool.effect, host, " ".join(warnings)))
                if verdict == "no":
                    return "You declined it."
                for agent_id in agents if verdict == "always" and not situation.caller.private else ():
                    await self._permissions.grant(agent_id, tool.name, host)
            self._contacted.add(host)
        return ""

    def _named(self, host: str) -> bool:
        """Whether the user typed this very host in their message."""
        manner = self._situation.manner
        typed = "" if manner.call or manner.superior or manner.chain else self._situation.text
        return bool(re.search(rf"(?<![\w.@-]){re.escape(host)}(?![\w-]|[.:]\w)", typed, re.IGNORECASE))
