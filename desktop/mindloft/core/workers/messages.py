"""What a parent and its worker say to each other."""

from msgspec import Raw, Struct

from mindloft.core.events import Event


class Job(Struct, tag=True):
    request: Raw


class Cancel(Struct, tag=True):
    pass


class Note(Struct, tag=True):
    """An event from a running job. With none, it only shows that the job is alive."""

    event: Event | None = None


class Result(Struct, tag=True):
    value: Raw


class Failure(Struct, tag=True):
    kind: str
    """The name of a class in ``core.errors``."""
    message: str
    stack: str
