"""An agent as one file: ours, or a Character Card. Nothing in either can grant a permission."""

import base64
import binascii
import io
import json
import re
import uuid
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from mindloft.agents.agent import Agent
from mindloft.agents.triggers import Arrival, Phrase, Trigger
from mindloft.agents.validation import LONGEST_NAME, LONGEST_PERSONA, LONGEST_RESPONSE, require_valid
from mindloft.core.address_keys import without_address_keys
from mindloft.core.calls import as_json
from mindloft.core.encodings import decode
from mindloft.core.errors import InputError
from mindloft.core.text import clean, format_size, shorten
from mindloft.store.old_schedules import with_rules

FORMAT, VERSION = "mindloft-agent", 2
MOST_FILE_BYTES = 20_000_000
_PICTURE_SIDE = 128
_MOST_PIXELS = 50_000_000
_MOST_LORE = 200
_PRIVATE = ("id", "model", "calendars", "feeds")
"""Paths say where the user keeps things, and the address of a feed may hold a key."""


class NotAnAgentError(InputError):
    """A file is in neither format."""


@dataclass(frozen=True)
class Imported:
    agent: Agent
    lore: tuple[str, ...] = ()
    """A card's own facts, which become the agent's memories."""
    warnings: tuple[str, ...] = ()


def duplicate(agent: Agent, name: str) -> Agent:
    """Its schedules start switched off, or everything would happen twice."""
    triggers = tuple(map(_disarmed, agent.triggers))
    return replace(agent, id=uuid.uuid4().hex, name=name, triggers=triggers, notices=False)


def exported(agent: Agent) -> dict[str, Any]:
    def shareable(trigger: Trigger) -> dict[str, Any]:
        cause = trigger.cause
        cause = (
            replace(cause, folder=Path(cause.folder).name or "folder")
            if isinstance(cause, Arrival)
            else cause
        )
        return {
            k: v
            for k, v in msgspec.to_builtins(replace(trigger, cause=cause)).items()
            if k not in ("id", "allow")
        }

    fields = {name: value for name, value in msgspec.to_builtins(agent).items() if name not in _PRIVATE}
    triggers = json.loads(without_address_keys(as_json(list(map(shareable, agent.triggers)))))
    return {"format": FORMAT, "version": VERSION, **fields, "triggers": triggers}


def read_agent(path: Path) -> Imported:
    if not path.is_file():
        raise InputError(f"There is no file at {path}.")
    if path.stat().st_size > MOST_FILE_BYTES:
        raise InputError(f"{path.name} is larger than the limit of {format_size(MOST_FILE_BYTES)}.")
    try:
        return parse_agent(path.read_bytes())
    except InputError as error:
        raise type(error)(f"{path.name}: {error}") from None


def parse_agent(data: bytes) -> Imported:
    picture = data.startswith(b"\x89PNG")
    try:
        fields = json.loads(
            clean(as_json(json.loads(decode(_card_in(data) if picture else data), strict=False)))
        )
    except (ValueError, RecursionError) as error:
        raise NotAnAgentError(
            f"It is neither an agent nor a character card, or it is damaged ({error})."
        ) from None
    if isinstance(fields, dict) and fields.get("format") == FORMAT:
        imported = Imported(_own(fields))
    elif isinstance(fields, dict) and (
        str(fields.get("spec")).startswith("chara_card") or "first_mes" in fields
    ):
        imported = _card(fields.get("data", fields), thumbnail(data) if picture else "")
    else:
        raise NotAnAgentError("It is neither an agent nor a character card.")
    require_valid(imported.agent, ())
    return imported


def thumbnail(data: bytes) -> str:
    """Any picture as a small square PNG, in base64. What else the file held is left behind."""
    from PIL import Image, ImageOps

    try:
        with Image.open(io.BytesIO(data)) as image:
            if image.width * image.height > _MOST_PIXELS:
                raise InputError("That picture has more than 50 million pixels.")
            upright = ImageOps.exif_transpose(image).convert("RGBA")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        raise InputError("That is not a picture that can be read.") from None
    small, output = ImageOps.fit(upright, (_PICTURE_SIDE, _PICTURE_SIDE), centering=(0.5, 0.3)), io.BytesIO()
    small.info.clear()
    small.save(output, "PNG")
    return base64.b64encode(output.getvalue()).decode()


def _disarmed(trigger: Trigger) -> Trigger:
    enabled = trigger.enabled and isinstance(trigger.cause, Phrase)
    return replace(trigger, id=uuid.uuid4().hex, allow=(), enabled=enabled)


def _own(fields: dict[str, Any]) -> Agent:
    if not isinstance(version := fields.get("version"), int) or version > VERSION:
        raise InputError(
            "It was written by a newer Mindloft, or has no version. Update Mindloft to import it."
        )
    shared = {name: value for name, value in fields.items() if name not in _PRIVATE}
    if version == 1:
        shared = with_rules(shared)
    try:
        agent = msgspec.convert(shared | {"id": ""}, Agent)
    except msgspec.ValidationError as error:
        raise InputError(f"{str(error).replace('$.', '')}.") from None
    consent = "never" if agent.remembering == "never" else "ask"
    return replace(duplicate(agent, agent.name.strip()), remembering=consent, episodes=False)


def _card_in(png: bytes) -> bytes:
    from PIL import Image, PngImagePlugin

    try:
        with Image.open(io.BytesIO(png)) as image:
            small = (
                isinstance(image, PngImagePlugin.PngImageFile) and image.width * image.height <= _MOST_PIXELS
            )
            texts = {key.lower(): text for key, text in getattr(image, "text", {}).items()} if small else {}
        return base64.b64decode((texts.get("ccv3") or texts["chara"]) + "==")
    except (OSError, SyntaxError, KeyError, binascii.Error, Image.DecompressionBombError):
        raise NotAnAgentError("That picture holds no character card.") from None


def _card(data: object, picture: str) -> Imported:
    """Its creator's notes are for people, and are left out."""
    fields = data if isinstance(data, dict) else {}
    name = shorten(fields["name"], LONGEST_NAME) if isinstance(fields.get("name"), str) else ""

    def text(value: object) -> str:
        spoken = re.sub(
            r"\{\{char\}\}|<BOT>", lambda _: name, value if isinstance(value, str) else "", flags=re.I
        )
        return re.sub(
            r"\{\{original\}\}|<START>", "", re.sub(r"\{\{user\}\}|<USER>", "the user", spoken, flags=re.I)
        ).strip()

    leads = {
        "system_prompt": "",
        "description": "",
        "personality": "Your personality: ",
        "scenario": "The scene: ",
        "post_history_instructions": "",
        "mes_example": "Examples of how you speak:\n",
    }
    parts = [
        f"You are {name}.",
        *(lead + words for key, lead in leads.items() if (words := text(fields.get(key)))),
    ]
    persona = "\n\n".join(parts)
    book = fields.get("character_book")
    entries = book["entries"] if isinstance(book, dict) and isinstance(book.get("entries"), list) else []
    lore = [
        text(each.get("content")) for each in entries if isinstance(each, dict) and each.get("enabled", True)
    ]
    warnings = [f"The card is long, and only its first {LONGEST_PERSONA:,} characters were kept."] * bool(
        persona[LONGEST_PERSONA:]
    )
    warnings += [f"Only the first {_MOST_LORE} entries of its book were kept."] * bool(lore[_MOST_LORE:])
    greeting = text(fields.get("first_mes"))[:LONGEST_RESPONSE]
    agent = Agent(uuid.uuid4().hex, name, persona[:LONGEST_PERSONA], picture=picture, greeting=greeting)
    return Imported(
        agent, tuple(each[:LONGEST_RESPONSE] for each in lore[:_MOST_LORE] if each), tuple(warnings)
    )
