import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from mindloft.core.errors import InputError
from mindloft.core.schema_faults import check_schema
from mindloft.core.schemas import for_grammar, for_prompt, violation
from tests.support.helpers import JSON

KEYWORDS = st.sampled_from(
    [
        "type",
        "enum",
        "const",
        "required",
        "properties",
        "items",
        "anyOf",
        "allOf",
        "not",
        "$ref",
        "$defs",
        "pattern",
        "minimum",
        "maxLength",
        "additionalProperties",
        "format",
        "description",
        "a",
    ]
)
VALUES = st.sampled_from(
    ["object", "string", "array", "#", "#/$defs/a", "#/properties/a", "a", "(", 1, True, None]
)
SCHEMAS = st.dictionaries(
    KEYWORDS,
    st.recursive(
        VALUES, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYWORDS, inner, max_size=2)
    ),
    max_size=3,
)


@given(SCHEMAS, JSON)
@example({"items": [{"type": "string"}]}, ["a"])
def test_a_schema_that_passes_can_be_shown_compiled_and_checked_against(schema, value):
    try:
        check_schema(schema, "schema")
    except InputError:
        return
    for_prompt(schema)
    for_grammar(schema)
    assert "malformed" not in violation(schema, value)


@pytest.mark.parametrize(
    "schema",
    [
        {"properties": {"a": {"type": "string", "required": True, "description": None}}},
        {"properties": {"type": {"type": ["string", "null"]}, "enum": True}, "required": []},
        {"properties": {"children": {"items": {"$ref": "#"}}}},
        {"$ref": "#/definitions/a", "definitions": {"a": {"pattern": r"^\p{L}+$"}}},
        {"minimum": 0, "exclusiveMinimum": True},
    ],
)
def test_what_clients_commonly_send_passes(schema):
    assert check_schema(schema, "schema") is None
