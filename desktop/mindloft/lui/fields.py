"""Reading what was typed into a form's field as the type that its schema names."""

import json
import math
from typing import Any

from mindloft.core.calls import Schema
from mindloft.core.errors import InputError
from mindloft.core.schemas import kind_of

HINTS = {"number": "a number", "integer": "a whole number", "array": "a list, with commas", "object": "JSON"}


def read_field(name: str, text: str, schema: Schema) -> Any:
    """Raises InputError, naming the field."""
    kind = kind_of(schema)
    if kind == "string":
        return text
    try:
        value = json.loads(text, parse_constant=str)
    except (ValueError, RecursionError):
        value = text
    if kind == "array" and not isinstance(value, list):
        items = schema["items"] if isinstance(schema.get("items"), dict) else {"type": "string"}
        return [read_field(name, each.strip(), items) for each in text.split(",") if each.strip()]
    fits = {
        "number": type(value) is int or (type(value) is float and math.isfinite(value)),
        "integer": type(value) is int,
        "object": isinstance(value, dict),
    }
    if not fits.get(kind, True):
        raise InputError(f"{name} should be {HINTS[kind]}, not “{text}”.")
    return value
