"""From arguments to an exit status. A failure is one message, never a traceback."""

import asyncio
import io
import os
import sys
from collections.abc import Sequence

from mindloft.cli.opening import QUICK_ASK, open_window
from mindloft.core.errors import UsageError, explain
from mindloft.core.folders import Folders

_INTERRUPTED = 130


def run(argv: Sequence[str] | None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    mask = os.umask(0o077)
    try:
        return _dispatch(argv)
    except SystemExit as leaving:  # --help and --version
        return int(leaving.code or 0)
    except (KeyboardInterrupt, asyncio.CancelledError):
        print("\nStopped.", file=sys.stderr)
        return _INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except Exception as error:  # noqa: BLE001 - the user gets a message, never a traceback
        print(explain(error), file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
    finally:
        os.umask(mask)


def _dispatch(argv: Sequence[str] | None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if words in ([], [QUICK_ASK]):
        return open_window(Folders.from_environment().followed(), quick=bool(words))
    from mindloft.cli.parsing import build_parser
    from mindloft.cli.running import run_command

    arguments = build_parser().parse_args(argv)
    folders = Folders.from_environment(arguments.home).followed()
    if arguments.command == QUICK_ASK:
        return open_window(folders, quick=True)
    if arguments.command:
        return run_command(arguments, folders)
    return open_window(folders, hidden=arguments.background, json=arguments.json)
