import csv
import io
import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindloft.core.errors import InputError
from mindloft.learning.example_files import parse_examples
from mindloft.learning.trials import hold_out
from mindloft.learning.tutor import NEAREST
from tests.support.helpers import ask, files_holding, refusal, run

PETS = [
    (f"My {pet} {does}", pet)
    for pet in ("cat", "dog")
    for does in ("sleeps", "eats", "runs", "hides", "sits", "plays")
]
WORDS = st.text('abc é,;"\n', min_size=1).map(str.strip).filter(bool)


def attentive(request):
    """Right only when it has been shown examples."""
    *_, before, newest = request["messages"]
    return newest["content"].split()[-2] if before["content"] in ("cat", "dog") else "fish"


async def test_a_change_that_wins_is_adopted_shapes_replies_and_can_be_undone(mind, scripted, encoders):
    agent, scripted.default = await mind.agents.find(), attentive
    await mind.school.examples.add(agent.id, PETS)
    lesson = await run(mind, "learn improve")
    assert (
        lesson["state"],
        dict(lesson["scores"])["As it is"],
        dict(lesson["scores"])["Similar examples"],
    ) == ("proposed", 0, 1)
    for request in scripted.requests:
        *shown, asked = (each["content"] for each in request["messages"])
        assert asked not in shown
    await run(mind, "learn adopt", id=lesson["id"])
    assert (await ask(mind, "My cat purrs")).reply.text == "cat"
    await ask(mind, "My dog barks")
    assert len(scripted.requests[-1]["messages"]) == 1 + 2 + 2 * NEAREST + 1
    await run(mind, "learn undo", id=lesson["id"])
    assert ((await ask(mind, "My cat purrs", "other")).reply.text, await mind.agents.find()) == (
        "fish",
        agent,
    )


async def test_examples_of_prose_are_quoted_and_not_passed_off_as_the_chat(mind, scripted, encoders):
    scripted.default = lambda request: "Arr" if "Reply: Arr" in request["messages"][-1]["content"] else "No"
    await mind.school.examples.add((await mind.agents.find()).id, [(e, f"Arr, {e}") for e, _ in PETS])
    await run(mind, "learn adopt", id=(await run(mind, "learn improve"))["id"])
    assert (await ask(mind, "My cat purrs")).reply.text == "Arr"
    assert len(scripted.requests[-1]["messages"]) == 2


async def test_a_change_that_does_not_win_cannot_be_adopted(mind, scripted, encoders):
    assert "needs 6 different examples" in await refusal(mind, "learn improve")
    await mind.school.examples.add((await mind.agents.find()).id, PETS)
    lesson = await run(mind, "learn improve")
    assert "has won" in await refusal(mind, "learn adopt", id=lesson["id"])


async def test_a_correction_teaches_the_router_and_goes_with_its_chat(mind, scripted, encoders, folders):
    text = "Tell me all about the zorblax"
    reply = (await ask(mind, text)).reply
    assert reply.route != "code"
    await run(mind, "learn rate", message=reply.id, thumb="down", correction="print('quibble')", route="code")
    assert (await run(mind, "ask", text="Tell me all about the zorblax again", route_only=True))[
        "route"
    ] == "code"
    await mind.delete_chat(reply.chat_id)
    assert (await run(mind, "learn examples"), files_holding(folders.home, "quibble")) == ([], [])
    assert (await run(mind, "ask", text=text, route_only=True))["route"] != "code"


@given(st.lists(st.tuples(WORDS, WORDS), min_size=1, max_size=6), st.sampled_from(",;\t"))
def test_every_layout_gives_the_same_examples(pairs, separator):
    table = io.StringIO()
    csv.writer(table, delimiter=separator, quoting=csv.QUOTE_ALL, lineterminator="\n").writerows(
        [("Question", "Answer"), *pairs]
    )
    lines = "\n".join(json.dumps({"prompt": asked, "completion": wanted}) for asked, wanted in pairs)
    assert (
        parse_examples(lines)
        == parse_examples(json.dumps(pairs))
        == parse_examples(table.getvalue())
        == pairs
    )


@given(st.text('{}[]":,\nmessagrply1'))
def test_any_text_gives_whole_examples_or_a_clear_error(text):
    with suppress(InputError):
        assert all(asked and wanted for asked, wanted in parse_examples(text))


@given(st.lists(st.sampled_from(["a b", "A  b!", "c", "d", "e f"]), min_size=1))
def test_no_message_is_both_taught_and_held_out(items):
    taught, held = hold_out(items, 0.4, str)
    assert taught
    assert sorted(taught + held) == sorted(items)
    assert not {each[0].lower() for each in taught} & {each[0].lower() for each in held}


@given(st.lists(st.integers(1, 9), min_size=2, max_size=6))
def test_most_samples_are_left_to_learn_from(sizes):
    taught, held = hold_out([str(n) for n, size in enumerate(sizes) for _ in range(size)], 0.2, str)
    assert 0 < len(held) <= len(taught)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
async def test_a_table_as_people_save_it(mind, tmp_path, encoding):
    (path := tmp_path / "mine.csv").write_text("My examples\r\n\r\nMessage;Reply\r\nCafé?;Oui\r\n", encoding)
    await run(mind, "learn import", file=str(path))
    assert [(each["asked"], each["wanted"]) for each in await run(mind, "learn examples")] == [
        ("Café?", "Oui")
    ]
