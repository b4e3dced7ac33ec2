"""The checks on a model's prose: its claims, its figures and its arithmetic."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindloft.core.events import Text
from mindloft.workspace.verify.claims import NOT_COMPUTED, NOT_FOUND, NOTHING_DONE
from mindloft.workspace.verify.figures import first_slip, stray_figures
from tests.support.helpers import ask, run, turn_request
from tests.support.servers import calling

STATEMENT = (
    "Date,Category,Amount\n2026-10-03,Groceries,64.20\n2026-10-09,Groceries,10\n2026-11-05,Groceries,55\n"
)


@pytest.fixture
async def statement(mind, encoders, tmp_path):
    (file := tmp_path / "card.csv").write_text(STATEMENT)
    await run(mind, "docs add", path=str(file))


@pytest.mark.parametrize(
    ("text", "right"),
    [
        ("So 17 * 23 = 381 in all.", "391"),
        ("- $1,450 + $110 = $1,550", "1560"),
        (r"\[ 12 \times 12 = 142 \]", "144"),
        ("17 * 23 = 391, and 10 / 3 = 3.33.", None),
        ("1/4 = 25%", None),
        ("2x + 3 + 4 = 12", None),
        ("20% of 50 + 5 = 15", None),
        ("5 + 3 = 4 * 2", None),
        ("In binary, 101 + 11 = 1000.", None),
        ("`7 / 2 = 9`", None),
    ],
)
def test_slips(text, right):
    slip = first_slip(text)
    assert (slip and slip.right) == right


@given(st.integers(2, 10**6), st.sampled_from("+*"), st.integers(2, 10**4), st.integers(1, 9))
def test_a_sum_passes_only_with_its_own_result(first, sign, second, error):
    result = first + second if sign == "+" else first * second
    assert not first_slip(f"We get {first} {sign} {second} = {result}.")
    assert first_slip(f"We get {first} {sign} {second} = {result + error}.").right == str(result)


@given(st.lists(st.sampled_from(["1", "0", " / ", "*", "(", ")", " = ", "$", ".", ",", "`", "\n", "9" * 15])))
def test_any_text_can_be_checked(pieces):
    text = "".join(pieces)
    slip = first_slip(text)
    assert not slip or text.startswith(slip.written, slip.start)
    assert not stray_figures(text, text.replace("\n", " "))


def test_a_figure_that_is_rightly_worked_out_is_not_stray():
    assert stray_figures("110 + 1,795 = 1,905, or 2000 with bills.", "110 and 1795.00") == ["2000"]


async def test_a_local_model_goes_on_from_the_right_result(mind, engine):
    engine.says("There are 17 * 23 = 381 seats, so 381 can sit.", " seats, so 391 can sit.")
    question = "A hall has 17 rows with 23 seats in each. Explain how many people can sit, and why."
    reply = (await ask(mind, question, reply_length=60)).reply
    assert reply.text == "There are 17 * 23 = 391 seats, so 391 can sit."
    assert reply.notices == ("Corrected: 17 * 23 is 391, and not 381.",)


async def test_a_claim_with_no_call_is_never_shown(mind, scripted):
    scripted.script = [["Sure, I've set an alarm", " for 6 am.", " Sleep well!"]]
    turn = await mind.stream.send("Set an alarm for 6 am please", turn_request())
    shown = []
    with turn.events.listening(lambda event: isinstance(event, Text) and shown.append(event.text)):
        reply = await turn.wait()
    assert "".join(shown) == reply.text == NOTHING_DONE
    assert not await mind.driver.reminders.all()


async def test_done_after_an_invalid_call_is_not_shown(mind, scripted):
    scripted.script = [calling("add_todo", {"item": 3}), "Done, I added it to your list."]
    assert (await ask(mind, "put milk on my shopping list")).reply.text == NOTHING_DONE


async def test_the_history_holds_calls_and_none_of_our_sentences(mind, scripted):
    confirmation = (await ask(mind, "Remind me tomorrow at 9 to feed the fish")).reply.text
    await ask(mind, "Why is the sky blue?")
    sent = str(scripted.requests[-1]["messages"])
    assert "set_reminder" in sent
    assert confirmation[:16] not in sent


@pytest.mark.parametrize(
    ("prose", "instead"),
    [("You spent $412.50 in November.", NOT_COMPUTED), ("I don't have access to your bank data.", NOT_FOUND)],
)
async def test_a_follow_up_gets_no_invented_total(mind, scripted, statement, prose, instead):
    scripted.script = ["SELECT SUM(spent) FROM t WHERE date = 'October'", "NONE"]
    assert "74.20" in (await ask(mind, "how much on groceries in october")).reply.text
    scripted.default = lambda _: prose
    assert (await ask(mind, "and in November?")).reply.text.endswith(instead)
