import csv
import io
import json
from contextlib import suppress

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindloft.core.errors import InputError
from mindloft.core.text_forms import as_csv, text_form
from mindloft.core.tools import Result
from mindloft.core.widgets import ChoicesWidget, TableWidget, TextWidget, Widget, read_widget
from mindloft.lui.fields import read_field
from mindloft.lui.planner import lay_out
from tests.support.helpers import JSON, ask, run

SALES = [{"month": f"2026-0{n}", "sales": n * 10} for n in (1, 2, 3)]


def kinds(data, request=""):
    return [each.__struct_config__.tag for each in lay_out(Result("", data), "tool", request)]


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (42, []),
        ({"name": "Rex", "owner": {"city": "Graz"}}, ["card"]),
        ([{"id": 1, "name": "a"}, {"id": 2, "name": "b"}, {"id": 3, "name": "c"}], ["table"]),
        ({"count": 3, "items": SALES}, ["chart", "table"]),
        ([{"title": "Pack", "done": False}], ["checklist"]),
        ({"done": 2, "total": 5}, ["progress"]),
        ({"question": "Which?", "options": ["Red", "Blue"]}, ["choices"]),
        ({"widget": {"kind": "chart", "title": "t", "labels": ["a"], "values": [1]}}, ["chart"]),
        ({"widget": {"kind": "chart", "title": "t", "labels": ["a"], "values": []}}, ["text"]),
        ({"widget": {"kind": "hologram"}}, ["text"]),
        ({"widget": {"kind": "file", "path": "notes.txt", "change": 1}}, ["text"]),
    ],
)
def test_the_layout_follows_the_shape(data, expected):
    assert kinds(data) == expected


def test_a_tool_can_neither_ask_for_approval_nor_hide_a_call_behind_a_choice():
    call = {"tool": "delete_file", "arguments": {"path": "notes.txt"}}
    approval = {"kind": "approval", "approval": {"id": "1", "call": call, "effect": "write"}}
    (shown,) = lay_out(Result("", {"widget": approval}), "tool")
    assert isinstance(shown, TextWidget)
    assert "delete_file" not in shown.text
    choices = {"kind": "choices", "options": ["More"], "calls": [call]}
    assert lay_out(Result("", {"widget": choices}), "tool") == [ChoicesWidget(("More",))]


def test_a_chart_holds_the_tool_s_own_numbers_and_can_be_asked_for():
    chart, _ = lay_out(Result("", SALES), "tool")
    assert (chart.style, chart.values) == ("line", (10, 20, 30))
    assert text_form(chart).splitlines()[1] == "2026-01 ██████████ 10"
    wide = [each | {"region": "north"} for each in SALES]
    assert (kinds(wide), kinds(wide, "Plot the sales")) == (["table"], ["chart", "table"])


@given(JSON, st.booleans())
def test_any_result_gives_widgets_that_can_be_stored_and_printed(data, chart):
    for widget in [*lay_out(Result("", data), "tool", "chart" * chart), read_widget(data)]:
        assert msgspec.json.decode(msgspec.json.encode(widget), type=Widget) == widget
        assert isinstance(text_form(widget), str)


def test_exported_cells_stay_text():
    cells = ("=1+1", "+SUM(A1)", " @cmd", "-2+3", "\tx", "-12.5", 'a,"b"\nc', "Zoë")
    text = as_csv(TableWidget("t", ("=head",), tuple((each,) for each in cells)))
    read = [row[0] for row in csv.reader(io.StringIO(text.removeprefix("\ufeff")))]
    assert read == ["'=head", "'=1+1", "'+SUM(A1)", "' @cmd", "'-2+3", "'\tx", "-12.5", 'a,"b"\nc', "Zoë"]


@given(
    st.text('01.-,"[]{}aeN ', max_size=10),
    st.sampled_from(
        [("integer", int), ("number", int | float), ("array", list), ("object", dict), ("string", str)]
    ),
)
def test_a_field_is_read_as_its_type_or_refused(text, kind):
    with suppress(InputError):
        assert isinstance(read_field("x", text, {"type": kind[0]}), kind[1])


async def test_calls_and_widgets_survive_export_and_a_bad_spec_becomes_text(mind, tmp_path):
    reply = (await ask(mind, "2 + 2")).reply
    export = await run(mind, "chats export")
    export["chats"][0]["messages"][1]["widgets"] = [
        {"kind": "progress", "title": "t", "done": 1, "total": 2},
        {"kind": "new"},
    ]
    (tmp_path / "chats.json").write_text(json.dumps(export))
    await mind.delete_chat(reply.chat_id)
    await run(mind, "chats import", file=str(tmp_path / "chats.json"))
    imported = await mind.messages.get(reply.id)
    assert imported.calls == reply.calls
    assert imported.widgets[1] == TextWidget('{"kind": "new"}')
    assert "t: 1 of 2" in (await run(mind, "chats export", format="markdown"))["markdown"]
