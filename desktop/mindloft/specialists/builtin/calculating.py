"""The calculator and the unit converter."""

import asyncio
import functools
import re
from typing import Annotated, Any

from mindloft.core.declaring import Parameters, about, declare
from mindloft.core.errors import ToolError
from mindloft.core.language import tr
from mindloft.core.phrases import Phrase, spell_decimal
from mindloft.core.text import literal
from mindloft.core.tools import Result, RunContext
from mindloft.specialists.builtin.arithmetic import evaluate, is_exact, spell

_UNIT = re.compile(r"(?:[^\W\d]|[° /²³]|\^-?\d(?![\d^])){1,40}")
"""pint evaluates what it is given, so it is given only names and small powers."""
_EVERYDAY = {
    "c": "degC",
    "celsius": "degC",
    "centigrade": "degC",
    "f": "degF",
    "fahrenheit": "degF",
    "k": "kelvin",
    "kph": "km/h",
    "kmh": "km/h",
    "kilo": "kg",
    "kilos": "kg",
    "fl oz": "fluid_ounce",
    "kb": "kB",
    "mb": "MB",
    "gb": "GB",
    "tb": "TB",
    "kwh": "kWh",
    "nm": "nanometer",
}
_AMERICAN = re.compile(r"gallon|pint|quart|cup|fluid|spoon|^ton$")


class Calculate(Parameters):
    """Work out an arithmetic expression exactly."""

    expression: Annotated[str, about("Numbers, + - * / ^ and functions, such as (12.5 * 4) + sqrt(81)")]


class Convert(Parameters):
    """Convert a quantity from one unit of measurement to another."""

    value: float
    from_unit: str
    to_unit: str


async def calculate(given: Calculate, context: RunContext) -> Result:
    value = await asyncio.to_thread(evaluate, given.expression)
    shown = spell(value, grouped=bool(re.search(r"\d,\d{3}", given.expression)))
    sum_shown = literal(given.expression.replace("**", "^").replace("*", "×").rstrip("= "))
    return Result(spell(value), answer=f"{sum_shown} {'=' if is_exact(value) else '≈'} **{shown}**")


@functools.cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()


def find_unit(name: str) -> Any | None:
    """Slow the first time, so call it in a thread."""
    name = re.sub(r"^(degrees? |deg |° ?)(?=\w)", "", name.strip().rstrip("."), flags=re.IGNORECASE)
    if not _UNIT.fullmatch(name):
        return None
    spoken = re.sub(r"^sq\b", "square", name.lower())
    for spelling in (_EVERYDAY.get(spoken), spoken.replace(" ", "_"), name, spoken):
        try:
            if spelling and (unit := _registry().Unit(spelling)) != _registry().dimensionless:
                return unit
        except Exception:  # noqa: BLE001 - pint's parser fails in many ways
            continue
    return None


def can_convert(source: str, target: str) -> bool:
    one, other = find_unit(source), find_unit(target)
    return one is not None and other is not None and bool(one.is_compatible_with(other))


def _convert(given: Convert) -> Result:
    source, target = find_unit(given.from_unit), find_unit(given.to_unit)
    if source is None or target is None:
        unknown = given.from_unit if source is None else given.to_unit
        raise ToolError(
            Phrase("“{unknown}” is not a unit of measurement. Currencies are not converted.", unknown=unknown)
        )
    try:
        value = float(f"{_registry().Quantity(given.value, source).to(target).magnitude:.7g}")
        shown, start = spell(round(value, 9) if "degree_" in str(target) else value), spell(given.value)
    except (TypeError, OverflowError):
        raise ToolError(
            Phrase(
                "{from_unit} cannot be converted to {to_unit}.",
                from_unit=given.from_unit,
                to_unit=given.to_unit,
            )
        ) from None
    american = any(_AMERICAN.search(str(unit)) for unit in (source, target))
    answer = tr(
        "{given} is **{found}** (US measure)." if american else "{given} is **{found}**.",
        given=f"{spell_decimal(start)} {literal(given.from_unit)}",
        found=f"{spell_decimal(shown)} {literal(given.to_unit)}",
    )
    return Result(f"{shown} {given.to_unit}", float(shown), answer=answer)


async def convert(given: Convert, context: RunContext) -> Result:
    return await asyncio.to_thread(_convert, given)


TOOLS = (
    declare("calculator", Calculate, calculate, "calculator", effect="none", composed=("expression",)),
    declare(
        "convert_units", Convert, convert, "units", effect="none", composed=("value", "from_unit", "to_unit")
    ),
)
