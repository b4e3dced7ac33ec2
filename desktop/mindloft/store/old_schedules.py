"""Database format 8 and agent files of version 1 gave a repeat as a period, an interval and weekdays."""

import json
from datetime import datetime
from typing import Any

_FREQUENCIES = {"minute": "MINUTELY", "hour": "HOURLY", "day": "DAILY"}
_FREQUENCIES |= {"week": "WEEKLY", "month": "MONTHLY", "year": "YEARLY"}
_WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
_REPLACED = ("every", "interval", "weekdays")


def with_rules(node: Any) -> Any:
    """Some JSON, with an RFC 5545 rule in each schedule. One that was not valid is left to be refused."""
    if isinstance(node, list):
        return [with_rules(child) for child in node]
    if not isinstance(node, dict):
        return node
    if node.get("kind") != "schedule":
        return {key: child if key == "arguments" else with_rules(child) for key, child in node.items()}
    try:
        rule = _rule(node) if node.get("every") else ""
    except (KeyError, IndexError, TypeError, ValueError):
        return node
    return {key: child for key, child in node.items() if key not in _REPLACED} | {"rule": rule}


def text_with_rules(stored: str) -> str:
    """For migrations, in which it is the SQL function ``with_rules``."""
    return (
        json.dumps(with_rules(json.loads(stored)), ensure_ascii=False) if '"schedule"' in stored else stored
    )


def _rule(schedule: dict[str, Any]) -> str:
    every, start = schedule["every"], datetime.fromisoformat(schedule["start"])
    parts = [f"FREQ={_FREQUENCIES[every]}"]
    if (interval := schedule.get("interval", 1)) != 1:
        parts.append(f"INTERVAL={interval}")
    if every == "week":
        days = sorted(set(schedule.get("weekdays") or [start.weekday()]))
        parts.append(f"BYDAY={','.join(_WEEKDAYS[day] for day in days)}")
    if every == "year":
        parts.append(f"BYMONTH={start.month}")
    if every in ("month", "year") and start.day > 28:  # It fell on the last day of a shorter month.
        parts += [f"BYMONTHDAY={','.join(map(str, range(28, start.day + 1)))}", "BYSETPOS=-1"]
    elif every in ("month", "year"):
        parts.append(f"BYMONTHDAY={start.day}")
    return ";".join(parts)
