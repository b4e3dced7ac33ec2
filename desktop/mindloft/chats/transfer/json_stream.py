"""Building one conversation at a time from a JSON parser's events, within limits.

ijson's own ``items`` and ``parse`` spell out the path to every value, which balloons with depth or long keys.
"""

from collections.abc import Iterator
from typing import Any

from mindloft.core.limits import LimitError, check_depth

Events = Iterator[tuple[str, Any]]

MOST_VALUES = 2_000_000


def build_value(kind: str, value: Any, events: Events) -> Any:
    """The value that starts with this event. ``events`` is left just past its end."""
    if kind not in ("start_map", "start_array"):
        return value
    parents: list[Any] = [{} if kind == "start_map" else []]
    key, count = "", 0
    for kind, value in events:
        if kind == "map_key":
            key = value
            continue
        if kind in ("end_map", "end_array"):
            finished = parents.pop()
            if not parents:
                return finished
            continue
        parent = parents[-1]
        if kind in ("start_map", "start_array"):
            value = {} if kind == "start_map" else []
            parents.append(value)
            check_depth(len(parents))
        if isinstance(parent, dict):
            parent[key] = value
        else:
            parent.append(value)
        count += 1
        if count > MOST_VALUES:
            raise LimitError(f"a conversation has more than {MOST_VALUES:,} values, which is the limit")
    return None


def build_items(events: Events) -> Iterator[Any]:
    """The values of an array that has just started."""
    for kind, value in events:
        if kind == "end_array":
            return
        yield build_value(kind, value, events)


def walk_fields(events: Events) -> Iterator[tuple[str, str, Any]]:
    """Each key of an object that has just started, with its value's first event.

    The caller reads the rest of that value before asking for the next.
    """
    for kind, key in events:
        if kind == "end_map":
            return
        yield (key, *next(events))
