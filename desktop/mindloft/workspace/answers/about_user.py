"""The answer to "what do you know about me?". Code lists it, since a model would drop or add facts."""

from dataclasses import dataclass

from mindloft.core.clock import local_time
from mindloft.core.language import tr
from mindloft.core.text import literal, shorten
from mindloft.memory.memories import Memories
from mindloft.workspace.situation import Situation

_MOST_LISTED = 30


@dataclass(frozen=True)
class AboutUser:
    memories: Memories

    async def take(self, situation: Situation) -> bool:
        if "about_me" not in situation.wishes or not situation.is_users_own or situation.request.sources_only:
            return False
        if situation.reading.label in (
            "reminders",
            "calendar",
            "todo",
        ):  # "What reminders do you have for me?"
            return False
        facts = await self.memories.current_facts(situation.memory_scopes, _MOST_LISTED + 1)
        if not facts:
            return situation.answer("chat", tr("I remember nothing about you from other chats."))
        lines = [
            f"- {literal(shorten(fact.text, 300))} ({local_time(fact.at).date()})"
            for fact in facts[:_MOST_LISTED]
        ]
        parts = [tr("This is what you have told me:"), "\n".join(lines)]
        if len(facts) > _MOST_LISTED:
            parts.append(tr("There is more in the Library, under Memory."))
        return situation.answer("chat", "\n\n".join(parts))
