"""The log file. It names events and code, and never holds what the user or a model wrote."""

import logging
from logging.handlers import RotatingFileHandler
from pathlib import Path


def start_log(path: Path) -> None:
    handler = RotatingFileHandler(path, maxBytes=1_000_000, backupCount=1, encoding="utf-8", delay=True)
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    logger = logging.getLogger("mindloft")
    logger.handlers = [handler]
    logger.setLevel(logging.INFO)
    logger.propagate = False
