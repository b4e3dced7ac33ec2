"""A form that fills a page, with Save and Cancel. Its unsaved changes outlive quitting and crashes."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Generic, TypeVar

from PySide6.QtWidgets import QWidget

from mindloft.core.errors import InputError
from mindloft.store.drafts import Drafts
from mindloft.ui.kit.controls import Action, button, column, row
from mindloft.ui.kit.drafting import RESTORED, FormDraft, ask_about_leaving
from mindloft.ui.kit.panels import Banner

T = TypeVar("T")


@dataclass(frozen=True)
class Edit(Generic[T]):
    """What a form began with, and what it holds."""

    saved: T | None
    """None for something new."""
    value: T


class Editing(QWidget, Generic[T]):
    def __init__(
        self,
        noun: str,
        form: QWidget,
        read: Callable[[], T],
        saved: T | None,
        drafts: Drafts,
        save: Callable[[T], Awaitable[None]],
        close: Action,
        *,
        restored: bool = False,
    ) -> None:
        """``noun`` is also the draft's key. ``read`` and ``save`` raise InputError for what is wrong."""
        super().__init__()
        self._noun, self._read, self._saved, self._keep, self._close = noun, read, saved, save, close
        self._latest = read()
        self._untouched = None if restored else self._latest
        self.banner = Banner()
        self._draft = FormDraft(self, drafts, noun, self._changes, self.save)
        cancel = button("Cancel", lambda: self.banner.attempt(self._leave()))
        buttons = row(None, cancel, button(f"Save {noun}", self.save, "primary"))
        self.setLayout(column(form, column(self.banner, buttons, pad=(3, 1.5)), gap=0))
        self.setFocusProxy(form)
        if restored:
            self.banner.show_note(RESTORED)

    def save(self) -> None:
        self.banner.attempt(self._save())

    def _changes(self) -> Edit[T] | None:
        with suppress(InputError):  # A field is half typed, so the last readable state stands.
            self._latest = self._read()
        return None if self._latest == self._untouched else Edit(self._saved, self._latest)

    async def _save(self) -> None:
        await self._keep(self._read())
        self._end()

    async def _leave(self) -> None:
        leaving = await ask_about_leaving(self, f"this {self._noun}") if self._changes() else "discard"
        if leaving == "save":
            await self._save()
        elif leaving == "discard":
            self._end()

    def _end(self) -> None:
        self._draft.end()
        self._close()
