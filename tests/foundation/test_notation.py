import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindloft.core.calls import Invocation
from mindloft.foundation import notation
from tests.support.helpers import JSON

SCHEMA = {"properties": {"note": {}, "first": {}, "second": {}}, "required": ["first", "second"]}
FUNCTIONS = {"my.tool": SCHEMA, "now": {"properties": {"zone": {"type": "string"}}}}


@given(
    st.lists(st.fixed_dictionaries({"first": JSON, "second": st.text()}, optional={"note": JSON}), max_size=3)
)
def test_what_is_written_reads_back(arguments):
    calls = [Invocation("my.tool", given) for given in arguments]
    written = "\n".join(notation.write(call, SCHEMA) for call in calls)
    assert notation.parse(written, FUNCTIONS) == calls


@given(st.lists(st.sampled_from(["now(", "my.tool(", ")", '"', "a", ", ", "=", "\n", "[", "result", "1"])))
def test_any_text_gives_known_calls_or_a_clear_error(pieces):
    try:
        calls = notation.parse("".join(pieces), FUNCTIONS)
    except notation.NotationError:
        return
    assert all(call.tool in FUNCTIONS for call in calls)


def test_a_call_inside_an_argument_is_only_text():
    (call,) = notation.parse('now("x\\nmy.tool(1, 2)")', FUNCTIONS)
    assert call == Invocation("now", {"zone": "x\nmy.tool(1, 2)"})


def test_prose_around_calls_is_passed_over():
    text = "Sure (gladly):\n```\nnow()\nprint(3)\n  my.tool(result, second=2)\n```"
    assert notation.parse(text, FUNCTIONS) == [
        Invocation("now", {}),
        Invocation("my.tool", {"first": notation.RESULT, "second": 2}),
    ]


def test_a_call_that_is_cut_short_is_not_made():
    with pytest.raises(notation.NotationError):
        notation.parse('my.tool("a", "half a te', FUNCTIONS)


def test_a_signature_puts_the_required_arguments_first():
    assert notation.signature("my.tool", SCHEMA) == "my.tool(first, second, note=…)"
