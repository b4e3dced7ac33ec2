"""From arguments and batch files to the values of a command's options."""

import argparse
import getpass
import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, Literal, NoReturn, Union, get_args, get_origin

import msgspec

from mindloft import __version__
from mindloft.cli.command import Command
from mindloft.cli.commands import COMMANDS, GROUPS
from mindloft.cli.opening import QUICK_ASK
from mindloft.core.encodings import decode
from mindloft.core.errors import InputError, UsageError
from mindloft.core.text import clean, format_size

Values = dict[str, Any]
_MOST_INPUT_BYTES = 200_000_000


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}. See: {self.prog} --help")


def _fields(command: Command) -> Iterator[tuple[str, Any, msgspec.Meta]]:
    """Each option's name, first type, and description."""
    for field in msgspec.structs.fields(command.options):
        assert get_origin(field.type) is Annotated
        kind, *_, meta = get_args(field.type)
        yield field.name, get_args(kind)[0] if get_origin(kind) in (Union, UnionType) else kind, meta


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="mindloft", description="Personal agents that run offline. No command opens the window."
    )
    parser.add_argument("--version", action="version", version=f"mindloft {__version__}")
    parser.add_argument("--json", action="store_true", help="print only JSON on standard output")
    parser.add_argument("--background", action="store_true", help="start in the tray, with the window hidden")
    parser.add_argument("--home", metavar="DIR", help="the data folder, in place of MINDLOFT_HOME")
    parser.set_defaults(command=None, batch=None)
    levels = {"": parser.add_subparsers(metavar="COMMAND")}
    for name, command in COMMANDS.items():
        group, _, verb = name.rpartition(" ")
        if group not in levels:
            levels[group] = (
                levels[""]
                .add_parser(group, help=GROUPS[group])
                .add_subparsers(metavar="ACTION", required=True)
            )
        leaf = levels[group].add_parser(verb, help=command.summary, description=command.summary)
        _add_options(leaf, command)
        leaf.add_argument(
            "--batch", metavar="FILE", help="run once for each line of a JSON Lines file; - is stdin"
        )
        _finish(leaf, name)
    _finish(
        levels[""].add_parser("doctor", help="say what is installed, what is missing and how to get it"),
        "doctor",
    )
    quick = levels[""].add_parser(QUICK_ASK, help="open the Quick ask box; bind this to a key")
    quick.set_defaults(command=QUICK_ASK)
    return parser


def _finish(leaf: argparse.ArgumentParser, name: str) -> None:
    leaf.add_argument("--json", action="store_true", default=argparse.SUPPRESS, help="print only JSON")
    leaf.set_defaults(command=name)


def _add_options(parser: argparse.ArgumentParser, command: Command) -> None:
    for name, kind, meta in _fields(command):
        extra = meta.extra or {}
        settings: dict[str, Any] = {"help": meta.description, "default": None}
        if get_origin(kind) is list:
            settings |= {"nargs": "*"} if extra["positional"] else {"action": "append"}
        elif extra["positional"]:
            settings["nargs"] = "?"  # A batch may supply it.
        if kind is bool:
            settings["action"] = argparse.BooleanOptionalAction
        elif get_origin(kind) is Literal:
            settings["choices"] = get_args(kind)
        elif kind in (int, float):
            settings["type"] = kind
        if extra["positional"]:
            parser.add_argument(name, metavar=name.upper(), **settings)
        else:
            parser.add_argument(
                *filter(None, [extra["flag"], "--" + name.replace("_", "-")]), dest=name, **settings
            )


def read_runs(command: Command, arguments: argparse.Namespace) -> list[Values | InputError]:
    """The option values for each run: one run, or one for each line of the batch."""
    given = {
        name: value
        for name, _, _ in _fields(command)
        if (value := getattr(arguments, name)) not in (None, [])
    }
    if "model" in command.options.__struct_fields__ and os.environ.get("MINDLOFT_MODEL"):
        given.setdefault("model", os.environ["MINDLOFT_MODEL"])
    if given.get("text") == "-":
        given["text"] = _read("-")
    for name in ("key", "password"):
        if given.get(name) == "-":
            given[name] = (
                getpass.getpass(f"{name.capitalize()}: ") if sys.stdin.isatty() else _read("-").strip()
            )
    if arguments.batch is None:
        for field in msgspec.structs.fields(command.options):
            if field.required and field.name not in given:
                raise UsageError(f"{field.name.upper()} is missing. See: mindloft {command.name} --help")
        return [_settle(command, given)]
    lines = enumerate(_read(arguments.batch).split("\n"), 1)
    return [_read_line(command, given, line, number) for number, line in lines if line.strip()]


def _read_line(command: Command, given: Values, line: str, number: int) -> Values | InputError:
    try:
        values = json.loads(line)
    except (ValueError, RecursionError):
        values = None
    if not isinstance(values, dict):
        return InputError(f"Line {number} of the batch is not a JSON object.")
    own = {
        clean(key).lstrip("-").replace("-", "_"): value for key, value in values.items() if value is not None
    }
    return _settle(command, given | own)


def _settle(command: Command, values: Values) -> Values:
    paths = {name: (meta.extra or {})["path"] for name, _, meta in _fields(command)}

    def settle(name: str, value: object) -> object:
        if isinstance(value, list):
            return [settle(name, each) for each in value]
        if not isinstance(value, str):
            return value
        value = clean(value)
        path = os.path.expanduser(value)  # noqa: PTH111 - unlike pathlib's, it never raises
        exists = (os.path.exists if paths.get(name) == "if it exists" and "/" in value else os.path.isfile)(
            path
        ) or (value.endswith(".gguf") and value.count("/") < 2)
        return (
            str(Path(path).absolute())
            if paths.get(name) == "always" or (paths.get(name) and exists)
            else value
        )

    return {name: settle(name, value) for name, value in values.items()}


def _read(name: str) -> str:
    if name == "-":
        data = sys.stdin.buffer.read(_MOST_INPUT_BYTES + 1)
    else:
        with Path(name).open("rb") as file:
            data = file.read(_MOST_INPUT_BYTES + 1)
    if len(data) > _MOST_INPUT_BYTES:
        raise InputError(f"The input is larger than the limit of {format_size(_MOST_INPUT_BYTES)}.")
    return decode(data).replace("\r\n", "\n")
