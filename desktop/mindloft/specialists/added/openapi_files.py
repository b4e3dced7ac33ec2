"""From the bytes of an OpenAPI file, in JSON or YAML, to plain data."""

import json
from collections.abc import Iterable
from typing import Any

from mindloft.core.calls import Schema
from mindloft.core.encodings import decode
from mindloft.core.errors import InputError
from mindloft.core.text import clean, format_size

MOST_SPEC_BYTES = 10_000_000
_MOST_NODES = 2_000_000
_MOST_DEPTH = 100


def load_document(data: bytes, name: str) -> Schema:
    if len(data) > MOST_SPEC_BYTES:
        raise InputError(f"{name} is larger than the limit of {format_size(MOST_SPEC_BYTES)}.")
    try:
        document = _plain(_parse(decode(data).strip().rstrip("\x1a")))
    except RecursionError:
        raise InputError(f"{name} is nested too deeply, or repeats itself too often, to be read.") from None
    except ValueError as error:
        raise InputError(f"{name} is neither JSON nor YAML: {' '.join(str(error).split())[:200]}.") from None
    version = str(document.get("openapi") or document.get("swagger")) if isinstance(document, dict) else ""
    if not version.startswith(("2", "3")):
        raise InputError(f"{name} is not an OpenAPI file: it names no version 2.0, 3.0 or 3.1.")
    return dict(document)


def _parse(text: str) -> Any:
    try:
        return json.loads(text, parse_constant=str)
    except ValueError:
        import yaml

    class Loader(yaml.CSafeLoader):
        """As YAML 1.2 has it: NO, on, 12:30 and dates are text."""

        def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
            tag = super().resolve(kind, value, implicit)  # type: ignore[no-untyped-call]
            text = (
                tag.endswith(("timestamp", "value"))
                or (tag.endswith("bool") and value.lower() not in ("true", "false"))
                or (tag.endswith(("int", "float")) and ":" in value)
            )
            return self.DEFAULT_SCALAR_TAG if text else tag

    try:
        _check_events(yaml.parse(text, Loader))
        return yaml.load(text, Loader)
    except yaml.YAMLError as error:
        raise ValueError(str(error).replace('"<unicode string>", ', "")) from None


def _check_events(events: Iterable[Any]) -> None:
    """Measures the document as its aliases would unfold. The loader itself unfolds those after ``<<``."""
    import yaml

    sizes: dict[str, int] = {}
    opened: list[tuple[str, int]] = []
    count = 0
    for event in events:
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor or "", count))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = opened.pop()
            sizes[anchor] = count - start
            continue
        count += sizes.get(event.anchor or "", 1) if isinstance(event, yaml.AliasEvent) else 1
        if count > _MOST_NODES or len(opened) > _MOST_DEPTH:
            raise RecursionError


def _plain(document: Any) -> Any:
    """YAML's aliases can loop, or unfold into billions of nodes."""
    count = 0

    def copy(node: Any, depth: int) -> Any:
        nonlocal count
        count += 1
        if count > _MOST_NODES or depth > _MOST_DEPTH:
            raise RecursionError
        if isinstance(node, dict):
            return {clean(str(key)): copy(value, depth + 1) for key, value in node.items()}
        if isinstance(node, list):
            return [copy(each, depth + 1) for each in node]
        return node if node is None or isinstance(node, int | float) else clean(str(node))

    return copy(document, 0)
