"""Change notices, from which views refresh."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

T = TypeVar("T")


class Notifier(Generic[T]):
    """Calls its listeners in the order they joined, on the event loop's thread."""

    def __init__(self) -> None:
        self._listeners: list[Callable[[T], object]] = []

    def listen(self, listener: Callable[[T], object]) -> Callable[[], None]:
        """Add a listener, and return the function that removes it."""
        self._listeners.append(listener)
        return lambda: self._listeners.remove(listener)

    @contextmanager
    def listening(self, listener: Callable[[T], object]) -> Iterator[None]:
        leave = self.listen(listener)
        try:
            yield
        finally:
            leave()

    def notify(self, value: T) -> None:
        for listener in tuple(self._listeners):
            listener(value)
