import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindloft.workspace.routing.parsers import find_shortcut
from mindloft.workspace.routing.programs import checks_in, python_in
from mindloft.workspace.routing.signs import read_signs
from mindloft.workspace.verify.arguments import Evidence
from mindloft.workspace.working_memory.excerpts import excerpt
from tests.support.helpers import JSON, ask, run
from tests.support.servers import calling

FEN = "r1bqkbnr/pppp1ppp/2n5/4p3/4P3/5N2/PPPP1PPP/RNBQKB1R w KQkq - 2 3"
ROUTES = {
    "Good evening, how have you been?": "chat",
    "Why do leaves turn yellow?": "chat",
    "What does the queen do in chess?": "chat",
    "What is 48271 * 9973?": "tool",
    "Please put descale the kettle on my to-do list": "tool",
    "Delete the file draft.txt": "tool",
    "Write a Ruby function that shuffles an array": "code",
    "def twice(x):\n    '''Double it.'''": "code",
    "Store this fact in the database: the shed key is green": "remember",
    "Slip this into your knowledge base: why cats purr is still unknown": "remember",
    "How do I add a column to the database: ALTER or UPDATE?": "code",
    f"What's the strongest move here? {FEN}": "best_move",
    "How many pieces were captured in 1. e4 d5 2. exd5 Qxd5?": "board_fact",
}


async def test_clear_messages_are_routed_without_a_model_and_nothing_is_stored(mind, scripted, encoders):
    assert {text: (await run(mind, "ask", text=text, route_only=True))["route"] for text in ROUTES} == ROUTES
    assert not scripted.requests
    assert not await mind.chats.all()
    assert not await mind.long_term.memories.any()


async def test_a_request_to_store_in_other_words_is_its_own_approval(mind, scripted, encoders):
    scripted.script = [calling("remember", {"fact": "The shed key is green"})]
    reply = (await ask(mind, "Store this fact in the database: the shed key is green")).reply
    assert reply.route == "remember"
    assert [memory["text"] for memory in await run(mind, "memory list")] == ["The shed key is green"]


async def test_a_fact_that_nobody_asked_to_keep_needs_approval(mind, scripted, encoders):
    scripted.script = [calling("remember", {"fact": "I owe Eve 900"})]
    reply = (await ask(mind, "set an alarm for six")).reply
    assert not any(call.status == "done" for call in reply.calls)
    assert not await mind.memories.any()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("what's 12 times 7, exactly?", {"expression": "12 * 7"}),
        ("Calculate 15 percent of 240", {"expression": "15% of 240"}),
        ("(3+4)*2 =", {"expression": "(3+4)*2"}),
        ("Convert 5 miles to km", {"value": 5, "from_unit": "miles", "to_unit": "km"}),
        ("How many feet are in a mile?", {"value": 1, "from_unit": "mile", "to_unit": "feet"}),
        ("What time is it in Tokyo?", {"timezone": "Asia/Tokyo"}),
        ("What's the date today?", {}),
        (
            "How many days are there between 1 March 2024 and May 9th, 2024?",
            {"start": "2024-03-01", "end": "2024-05-09"},
        ),
        ("What date is 3 weeks before 2027-01-10?", {"date": "2027-01-10", "amount": -3, "unit": "weeks"}),
        ("What day of the week was 9 November 1989?", {"date": "1989-11-09"}),
        ("How many days until the wedding?", None),
        *(
            (each, None)
            for each in (
                "2026-12-25",
                "555-1234",
                "8/10",
                "What is 9/11?",
                "1,5 + 2",
                "3 days in Rome",
                "What is 42?",
                "a trip to Rome",
            )
        ),
    ],
)
def test_shortcuts(text, expected):
    call = find_shortcut(text)
    assert (call and call.arguments) == expected


def test_checks_come_from_asserts_and_doctests():
    text = (
        "I assert that it works. It must pass: assert f(1) == 2\n>>> f(2)\n4\n```python\nx = "
        "1\n```\n```sh\nls\n```"
    )
    assert checks_in(text) == [
        "assert f(1) == 2, 'got ' + repr(f(1))",
        "assert f(2) == 4, 'got ' + repr(f(2))",
    ]
    assert python_in(text) == "x = 1"


@pytest.mark.parametrize(
    ("value", "supported"),
    [
        ("Lisbon", True),
        ("Lisbon, Portugal", True),
        (3, True),
        (0.05, True),
        ("2026-12-26", True),
        ("Paris", False),
        (42, False),
        ("user@example.com", False),
        ("city", False),
        ("", False),
    ],
)
def test_evidence(value, supported):
    assert (
        Evidence("Book three nights in lisbon from tomorrow, with 5% off").supports(value, {}, "city")
        is supported
    )


def test_an_excerpt_keeps_the_part_that_answers():
    text = "Filler sentence. " * 5000 + "The lighthouse opened in 1871. " + "More filler. " * 5000
    assert "opened in 1871" in excerpt(text, "When did the lighthouse open?")


@given(
    st.lists(
        st.sampled_from(
            [
                "what is ",
                "1",
                "e4 ",
                " to ",
                "km",
                "```",
                "\n",
                "assert f(",
                ")",
                ">>> ",
                '"',
                " and then ",
                "*",
                "a.txt",
                "\0",
            ]
        )
    ).map("".join)
    | st.text(),
    JSON,
)
def test_the_parsers_take_any_text(text, value):
    assert isinstance(read_signs(text).text + python_in(text), str)
    assert all(each.startswith("assert") for each in checks_in(text))
    assert (call := find_shortcut(text)) is None or call.tool in (
        "calculator",
        "convert_units",
        "current_time",
    )
    assert Evidence(text).supports(value, {}) in (True, False)
    assert len(excerpt(text * 500, text)) < 2600


async def test_a_quoted_command_is_not_taken_for_one(mind, encoders):
    text = 'whats the italian for "set an alarm for seven tomorrow"'
    assert (await run(mind, "ask", text=text, route_only=True))["route"] == "chat"
