"""Errors, typed by who can fix them. Each message is written for the user."""

import errno
import logging
import traceback

from mindloft.core.phrases import Phrase


class MindloftError(Exception):
    """A failure whose message says what happened and what to do. The message may be a ``Phrase``."""

    shown_as: Phrase | None = None
    """For users of another language, where the message itself is no phrase."""

    def translated(self) -> str:
        message = self.shown_as or next(iter(self.args), None)
        return message.translated() if isinstance(message, Phrase) else str(self)


class InputError(MindloftError):
    """The user asked for something that cannot be done as asked."""


class UsageError(InputError):
    """A command's arguments themselves are wrong."""


class StorageError(MindloftError):
    """The disk or the data on it needs attention."""


class DamagedError(StorageError):
    """The database is damaged. A backup can take its place."""


class MissingDataError(DamagedError):
    """The database is gone, though its backups are there."""


class DownloadError(MindloftError):
    """A model could not be fetched. What arrived intact is kept for the next attempt."""


class NeedsOcrError(DownloadError):
    """A file holds a picture to be read, and the picture reader has not been fetched yet."""


class ModelError(MindloftError):
    """A model failed while it was working."""


class ModelUnavailableError(ModelError):
    """A model failed before it said anything, so another may take its place."""


class ToolsRefusedError(ModelUnavailableError):
    """A server rejected a request because it offered tools. It may take one that offers none."""


class ToolError(MindloftError):
    """A tool could not do what it was asked. A model may read the message and try another way."""


class OwnWordsError(ToolError):
    """Its message quotes no stranger's text, though the tool's results may."""


class AmbiguousError(ToolError):
    """An argument could mean several things. Each option, given in its place, would mean only one."""

    def __init__(self, argument: str, options: list[str]) -> None:
        super().__init__(f"That could be any of: {'; '.join(options)}.")
        self.argument = argument
        self.options = options


class WorkerError(MindloftError):
    """A worker process died or hung. The next call starts a new one."""


class ConsentError(MindloftError):
    """An agent has not been allowed to send its chats to a remote model."""

    def __init__(self, message: str, agent_id: str, model_id: str) -> None:
        super().__init__(message)
        self.agent_id = agent_id
        self.model_id = model_id


def locate(error: BaseException) -> str:
    """Name an exception and its stack, leaving out its message, which may quote a chat."""
    frames = traceback.extract_tb(error.__traceback__)
    stack = "".join(f"\n  {frame.filename}:{frame.lineno} in {frame.name}" for frame in frames)
    return type(error).__name__ + stack


def explain(error: BaseException) -> str:
    """Put any exception into words for the user, and log those that are our own bugs."""
    if isinstance(error, MindloftError):
        return str(error)
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "The disk is full. Free some space and try again."
    if isinstance(error, OSError) and error.errno == errno.EROFS:
        return f"Cannot write to {error.filename or 'the folder'}: it is read-only."
    if isinstance(error, OSError) and error.filename:
        return f"Cannot use {error.filename}: {error.strerror}."
    logging.getLogger("mindloft").error("Unexpected %s", locate(error))
    return f"Something went wrong inside Mindloft ({type(error).__name__}). The log has the details."
