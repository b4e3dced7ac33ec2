"""The log file. It names events and code, and never holds what the user or a model wrote."""

import logging
from functools import cached_property
from pathlib import Path


class _LogFile(logging.Handler):
    """Most runs log nothing, so nothing is imported or opened until one does."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path = path

    @cached_property
    def _file(self) -> logging.Handler:
        from logging.handlers import RotatingFileHandler

        file = RotatingFileHandler(
            self._path, maxBytes=1_000_000, backupCount=1, encoding="utf-8", delay=True
        )
        file.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
        return file

    def emit(self, record: logging.LogRecord) -> None:
        self._file.emit(record)


def start_log(path: Path) -> None:
    logger = logging.getLogger("mindloft")
    logger.handlers = [_LogFile(path)]
    logger.setLevel(logging.INFO)
    logger.propagate = False
