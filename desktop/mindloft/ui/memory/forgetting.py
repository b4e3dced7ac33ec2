"""Asking before a memory is forgotten, and showing the messages that would still hold it."""

from dataclasses import dataclass
from typing import Protocol

from PySide6.QtWidgets import QCheckBox, QWidget

from mindloft.core.text import plural, shorten
from mindloft.memory.forgetting import Forgetting
from mindloft.memory.memories import Memories, Memory
from mindloft.ui.kit import dialogs
from mindloft.ui.kit.controls import ElidedLabel, column, frame, label

_MOST_LISTED = 6


class Forget(Protocol):
    async def __call__(self, memory: Memory, *, with_messages: bool) -> object: ...


@dataclass(frozen=True)
class Forgetter:
    memories: Memories
    forgetting: Forgetting
    forget: Forget

    async def ask(self, parent: QWidget, memory_id: str) -> None:
        memory = await self.memories.get(memory_id)
        holders = await self.forgetting.holders(memory)
        too = QCheckBox(
            f"Also erase the {plural(len(holders), 'message')} that still hold{'s' * (len(holders) == 1)} it"
        )
        parts: list[QWidget] = [
            label(f"“{shorten(memory.text, 300)}”", "strong", wrap=True),
            label(
                "It will be erased from memory, traces, summaries and backups. This cannot be undone.",
                wrap=True,
            ),
        ]
        if holders:
            parts += [
                too,
                *(
                    ElidedLabel(f"{shorten(each.title, 24)}: {shorten(each.text, 60)}", "small")
                    for each in holders[:_MOST_LISTED]
                ),
            ]
        dialog = dialogs.question(parent, "Forget this?", frame("", column(*parts)), "Forget", "danger")
        if (with_messages := await dialogs.answer(dialog, too.isChecked)) is not None:
            await self.forget(memory, with_messages=with_messages)
