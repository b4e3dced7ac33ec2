"""Printing: results on stdout, and progress and warnings on stderr."""

import re
import sys
import time

import msgspec

from mindloft.cli.command import Report
from mindloft.core.events import Event, Listening, Notice, Progress, Text

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_LOG_EVERY_S = 5.0


def _printable(text: str) -> str:
    """Chats and models must not be able to drive the terminal."""
    return _CONTROLS.sub(lambda match: f"\\u{ord(match[0]):04x}", text.replace("\r\n", "\n"))


class Console:
    def __init__(self, *, json: bool, batch: bool = False) -> None:
        self._json = json or batch
        self._batch = batch
        self._streamed = False
        self._progress_shown = False
        self._last_logged = ("", 0.0)

    def show(self, event: Event) -> None:
        match event:
            case Text() if not self._json:
                self._clear_progress()
                self._streamed = True
                print(_printable(event.text), end="", flush=True)
            case Notice():
                self.warn(event.text)
            case Listening():
                print(msgspec.json.encode(msgspec.structs.asdict(event)).decode(), flush=True)
            case Progress():
                self._show_progress(event)

    def finish(self, report: Report) -> None:
        self._end_line()
        if self._json and (report.data is not None or self._batch):
            marked = report.error and not isinstance(report.data, list)
            data = (report.data or {}) | {"error": report.error} if marked else report.data
            print(_printable(msgspec.json.encode(data).decode()), flush=True)
        elif not self._json and report.text:
            print(_printable(report.text), flush=True)
        if report.error:
            self.warn(report.error)

    def warn(self, text: str) -> None:
        self._end_line()
        print(_printable(text), file=sys.stderr, flush=True)

    def _show_progress(self, progress: Progress) -> None:
        text = _printable(progress.text) + (
            f" ({progress.fraction:.0%})" if progress.fraction is not None else ""
        )
        if sys.stderr.isatty():
            if not self._streamed:
                print(f"\r\x1b[K{text}", end="", file=sys.stderr, flush=True)
                self._progress_shown = True
            return
        stage, now = re.split("[:,]", text)[0].partition(" (")[0], time.monotonic()
        if progress.fraction is not None and (
            stage != self._last_logged[0] or now - self._last_logged[1] > _LOG_EVERY_S
        ):
            self._last_logged = (stage, now)
            print(text, file=sys.stderr, flush=True)

    def _clear_progress(self) -> None:
        if self._progress_shown:
            self._progress_shown = False
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)

    def _end_line(self) -> None:
        self._clear_progress()
        if self._streamed:
            self._streamed = False
            print(flush=True)
