"""What a command is: a typed set of options, and a function from them to a report."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Literal

import msgspec

from mindloft.core.errors import ConsentError, InputError, explain
from mindloft.core.events import Emit
from mindloft.core.folders import Folders
from mindloft.mind import Mind


class Options(msgspec.Struct, forbid_unknown_fields=True):
    """Base of each command's options. Both its flags and its batch keys come from the fields."""


def option(
    help_text: str,
    *,
    positional: bool = False,
    path: Literal["always", "if it exists"] | None = None,
    flag: str = "",
) -> msgspec.Meta:
    """Describe a field. A ``path`` is made absolute, since the owner may have another working folder."""
    return msgspec.Meta(description=help_text, extra={"positional": positional, "path": path, "flag": flag})


def listed(value: list[str] | str) -> list[str]:
    """A batch line may give one value where a flag can be repeated."""
    return [value] if isinstance(value, str) else value


class Report(msgspec.Struct, tag=True):
    data: Any = None
    """Printed with ``--json``."""
    text: str = ""
    """Printed without it."""
    error: str = ""


@dataclass(frozen=True)
class Command:
    name: str
    summary: str
    options: type[Options]
    run: Callable[[Any, Any, Emit], Awaitable[Report]]
    indexes: bool = False
    """Whether what it stored is to be indexed before a process that ran it exits."""
    lasts: bool = False
    """Whether it runs until it is stopped, and so must take other commands meanwhile."""
    alone: bool = False
    """Whether it needs the database closed. It is then given the Folders in place of a Mind."""

    async def execute(self, mind: Mind | Folders, values: dict[str, Any], emit: Emit) -> Report:
        """Never raises: a refusal or a failure is in the report."""
        try:
            try:
                options = msgspec.convert(values, self.options)
            except msgspec.ValidationError as error:
                raise InputError(f"{self.name}: {str(error).replace('$.', '')}.") from None
            return await self.run(mind, options, emit)
        except ConsentError as error:
            assert isinstance(mind, Mind)
            agent = await mind.agents.find(error.agent_id)
            return Report(
                error=f'{error} To allow it: mindloft models allow {error.model_id} --agent "{agent.name}"'
            )
        except Exception as error:  # noqa: BLE001 - the user gets a message, never a traceback
            return Report(error=explain(error))
