"""Rendering a Thought through the model's own chat template.

The template never sees what anyone wrote. It is given placeholders, and its output is cut at them. So we know
exactly which text is the template's, and only that may become control tokens.
"""

import json
import re
from datetime import datetime
from typing import NoReturn

from jinja2 import TemplateError, nodes
from jinja2.ext import Extension
from jinja2.parser import Parser
from jinja2.sandbox import ImmutableSandboxedEnvironment

from mindloft.core.errors import ModelUnavailableError
from mindloft.core.thought import Entry, Role, Section, Segment, Thought, alternate
from mindloft.foundation.profiles import Marks, Profile

_PLACEHOLDER = re.compile(r"MINDLOFT(\d+)ENTRY")


class _GenerationTag(Extension):
    """``{% generation %}`` marks training targets, and means nothing here."""

    tags = {"generation"}  # noqa: RUF012

    def parse(self, parser: Parser) -> list[nodes.Node]:
        next(parser.stream)
        return parser.parse_statements(("name:endgeneration",), drop_needle=True)


def _refuse(message: str) -> NoReturn:
    raise TemplateError(message)


class ChatTemplate:
    def __init__(self, source: str, profile: Profile, bos: str, eos: str) -> None:
        environment = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=[_GenerationTag, "jinja2.ext.loopcontrols"]
        )
        environment.filters["tojson"] = lambda value, **options: json.dumps(
            value, **{"ensure_ascii": False, **options}
        )
        environment.globals.update(
            raise_exception=_refuse,
            strftime_now=lambda pattern: datetime.now().strftime(pattern),
            bos_token=bos,
            eos_token=eos,
        )
        self._profile = profile
        try:
            self._template = environment.from_string(source)
            self._in_parts = False
            # Some vision models' templates take a message only as a list of parts.
            self._in_parts = not _PLACEHOLDER.search(self._skeleton(["user"], False))
            self._reply_opener = self._find_reply_opener()
            self.after_reply = _PLACEHOLDER.split(self._skeleton(["user", "assistant", "user"], False))[4]
            """What stands between a reply and the next message."""
        except (TemplateError, TypeError, ValueError) as error:
            raise ModelUnavailableError(f"its chat template does not work ({error})") from None
        self._takes_system = self._shows_system()

    def render(self, thought: Thought, thinking: bool) -> list[Segment]:
        """The prompt for the next reply, as the Thought's own segments with the template's between them."""
        entries = alternate(tuple(self._adapt(entry, thinking) for entry in thought))
        parts = _PLACEHOLDER.split(self._skeleton([entry.role for entry in entries], thinking))
        marks = self._profile.reasoning
        if not thinking:  # Some templates open a block regardless, so no short answer would come.
            is_open = opens_thinking(parts[-1], marks)
            parts[-1] += f"\n{marks.close}\n\n" if is_open else self._profile.direct_opener
        elif marks.open not in parts[-1]:
            parts[-1] += self._profile.thinking_opener
        segments: list[Segment] = []
        for position, part in enumerate(parts):
            segments += entries[int(part)].segments if position % 2 else [Segment(Section.TEMPLATE, part)]
        return [segment for segment in segments if segment.text]

    def _adapt(self, entry: Entry, thinking: bool) -> Entry:
        if entry.role == "system":
            header = self._profile.thinking_header if thinking else self._profile.system_header
            role: Role = "system" if self._takes_system else "user"
            return Entry(role, (Segment(Section.TEMPLATE, header), *entry.segments))
        if entry.role == "assistant" and not thinking:
            return Entry("assistant", (Segment(Section.TEMPLATE, self._reply_opener), *entry.segments))
        return entry

    def _skeleton(self, roles: list[Role], thinking: bool) -> str:
        flag = self._profile.system_flag
        texts = [f"MINDLOFT{number}ENTRY" + flag * (role == "system") for number, role in enumerate(roles)]
        messages = [
            {"role": role, "content": [{"type": "text", "text": text}] if self._in_parts else text}
            for role, text in zip(roles, texts, strict=True)
        ]
        return self._template.render(messages=messages, add_generation_prompt=True, enable_thinking=thinking)

    def _shows_system(self) -> bool:
        try:
            return "0" in _PLACEHOLDER.findall(self._skeleton(["system", "user"], False))
        except TemplateError:
            return False

    def _find_reply_opener(self) -> str:
        """What the template puts before a new reply only, such as an empty thinking block.

        Keeping it in the history lets the next prompt extend the last, so that the reply is not read again.
        """
        new = _PLACEHOLDER.split(self._skeleton(["user"], False))
        past = _PLACEHOLDER.split(self._skeleton(["user", "assistant", "user"], False))
        if len(new) < 3 or len(past) < 7:
            raise TemplateError("it leaves messages out")
        opener = new[-1].removeprefix(past[2]) if new[-1].startswith(past[2]) else ""
        return "" if opens_thinking(opener, self._profile.reasoning) else opener


def opens_thinking(template_text: str, marks: Marks) -> bool:
    return template_text.rfind(marks.open) > template_text.rfind(marks.close)
