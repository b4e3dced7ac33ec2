from contextlib import suppress
from datetime import date
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindloft.core.errors import ToolError
from mindloft.specialists.builtin.arithmetic import evaluate, spell
from tests.support.helpers import call, refused_call


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("48271 * 9973", "481406683"),
        ("0.1 + 0.2", "0.3"),
        ("2^100", "1267650600228229401496703205376"),
        ("1,250,000 ÷ 8", "156250"),
        ("15% of 240", "36"),
        ("80 + 10%", "88"),
        ("17 % 5", "2"),
        ("3(4 + 1) x 2", "30"),
        ("sqrt(7396) + 5!", "206"),
        ("sqrt(2)", "1.41421356237"),
        ("1/3", "0.333333333333"),
        ("round(2.345, 2)", "2.35"),
        ("max(1,200)", "200"),
        ("$19.99 * 03", "59.97"),
        ("1e3 - 1", "999"),
    ],
)
def test_sums(expression, expected):
    assert spell(evaluate(expression)) == expected


@pytest.mark.parametrize(
    ("expression", "words"),
    [
        ("1/0", "zero"),
        ("9**9**9", "too large"),
        ("1e999999999", "too large"),
        ("factorial(10**9)", "too large"),
        ("round(1, 10**9)", "too large"),
        ("sqrt(-1)", "real numbers"),
        ("__import__('os').getcwd()", "not a sum"),
        ("(" * 900, "not a sum"),
        ("1+" * 2000, "at most"),
    ],
)
def test_what_cannot_be_worked_out_is_refused(expression, words):
    with pytest.raises(ToolError, match=words):
        evaluate(expression)


@given(st.integers(), st.integers(), st.integers(1, 10**30))
def test_integers_are_exact_at_any_size(a, b, c):
    assert evaluate(f"({a}) * ({b}) / {c}") == Fraction(a * b, c)
    assert spell(evaluate(f"({a}) * ({b})")) == str(a * b)


@given(
    st.lists(
        st.sampled_from([*"0129.,+-*/^%()! ex", "sqrt", "pi", "log", "round", "max", "True"]), max_size=12
    )
)
def test_any_text_gives_a_number_or_a_message(pieces):
    with suppress(ToolError):
        assert spell(evaluate("".join(pieces)))


@pytest.mark.parametrize(
    ("value", "source", "target", "expected"),
    [
        (5, "miles", "km", 8.04672),
        (212, "degrees F", "Celsius", 100),
        (32, "F", "C", 0),
        (2, "GB", "MB", 2000),
        (1, "square feet", "sq m", 0.09290304),
    ],
)
async def test_units(mind, value, source, target, expected):
    assert (await call(mind, "convert_units", value=value, from_unit=source, to_unit=target))[
        "data"
    ] == expected


async def test_units_that_do_not_convert(mind):
    assert "cannot be converted" in await refused_call(
        mind, "convert_units", value=1, from_unit="kg", to_unit="m"
    )
    for unit in ("euros", "m^9^9^9"):
        assert "not a unit" in await refused_call(mind, "convert_units", value=1, from_unit=unit, to_unit="m")


async def test_dates(mind):
    assert (await call(mind, "shift_date", date="31 August 2027", amount=6, unit="months"))[
        "data"
    ] == "2028-02-29"
    assert (await call(mind, "days_between", start="2024-03-01", end="1st of February 2024"))["data"] == 29
    assert (await call(mind, "weekday", date="1989-11-09"))["result"] == "Thursday"
    assert str(date.today()) in (await call(mind, "current_time"))["result"]
    assert (await call(mind, "current_time", timezone="são paulo"))["result"].endswith("in Sao Paulo")
    assert "two ways" in await refused_call(mind, "weekday", date="01/02/2026")
    assert "9999" in await refused_call(mind, "shift_date", date="today", amount=10**9, unit="days")


async def test_the_to_do_list(mind):
    await call(mind, "add_todo", items=["Buy milk", "Call the bank", "Call Ana"])
    assert (await call(mind, "complete_todo", item="the milk"))["data"] == ["Call the bank", "Call Ana"]
    assert "could be any of" in await refused_call(mind, "remove_todo", item="call")
    assert "not on the" in await refused_call(mind, "remove_todo", item="bread")
    await call(mind, "remove_todo", item="call ana")
    checklist, progress = (await call(mind, "list_todos"))["widgets"]
    assert [(each["text"], each["done"]) for each in checklist["items"]] == [
        ("Buy milk", True),
        ("Call the bank", False),
    ]
    assert (progress["done"], progress["total"]) == (1, 2)
