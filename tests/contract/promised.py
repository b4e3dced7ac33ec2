"""Reads promised.yaml, and compares it with what the commands printed."""

from pathlib import Path

import yaml

PROMISED = yaml.safe_load(Path(__file__).with_name("promised.yaml").read_text("utf-8"))
_KINDS = {str: "text", bool: "flag", int: "number", float: "number", list: "list", dict: "object"}


def places(value, path=""):
    """Every part of a JSON value, with its path, such as ``.hits[].score``."""
    yield path, value
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from places(inner, f"{path}.{name}")
    elif isinstance(value, list):
        for inner in value:
            yield from places(inner, f"{path}[]")


def missing(shape, results):
    """The promised fields that none of the results has, or has only as another kind of value."""
    seen = set()
    for result in results:
        for path, value in places(result):
            seen |= {(path, "any"), (path, _KINDS.get(type(value)))}
    wanted = {(path, kind) for path, kind in places(shape) if isinstance(kind, str)}
    return sorted(wanted - seen)


def lacks(command, result):
    """The promised fields that one result of a command does not have."""
    (promise,) = [area[command] for area in PROMISED["commands"].values() if command in area]
    return missing(promise["prints"], [result])


def broken(area, printed):
    """For each of an area's commands, the promised fields that it never printed."""
    found = {
        command: missing(promise.get("prints"), printed[command])
        for command, promise in PROMISED["commands"][area].items()
    }
    return {command: fields for command, fields in found.items() if fields}
