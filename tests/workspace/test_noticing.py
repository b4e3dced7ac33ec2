"""Facts told in passing: the classifier finds them, the model can only copy them, and the user decides."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindloft.workspace.proposals import parts_of, stretches_of
from tests.support.helpers import ask, run

ALLERGY = "im allergic to shellfish"
LASTING = "a fact: lasting"


async def tell(mind, text):
    await ask(mind, text)
    await mind.idle.settle()


async def facts(mind, **values):
    listed = await run(mind, "memory list", **values)
    return [memory["text"] for memory in listed if not memory["superseded_by"]]


@given(st.lists(st.sampled_from(["i ", "am ", "vegan", ", ", ". ", "?", "\n", "```", "é", "…"]), max_size=80))
def test_whatever_can_be_proposed_is_in_the_users_own_words(pieces):
    message = "".join(pieces)
    for part in parts_of(message):
        for stretch in stretches_of(part):
            assert stretch in " ".join(part.split())


async def test_a_fact_in_passing_is_proposed_and_not_yet_used(mind, engine, encoders, background):
    engine.says("Good to know.", LASTING, ALLERGY)
    await tell(mind, f"whats a quick dinner? {ALLERGY} btw")
    assert (await facts(mind), await facts(mind, proposed=True)) == ([], [ALLERGY])


async def test_words_that_the_user_did_not_write_are_never_kept(mind, scripted, encoders, background):
    await run(mind, "memory consent", facts="always")
    scripted.script = ["Good to know.", LASTING, "The user is allergic to peanuts"]
    await tell(mind, f"{ALLERGY} btw")
    assert len(scripted.script) == 0
    assert await facts(mind) == []


async def test_what_the_model_finds_passing_is_not_proposed(mind, engine, encoders, background):
    engine.says("Get well soon.", "has a headache: passing")
    await tell(mind, "i have a headache, probably too much screen time today")
    assert (engine.unsaid, await facts(mind, proposed=True)) == ([], [])


async def test_an_ordinary_question_costs_no_call(mind, engine, encoders, background):
    engine.says("Paris.")
    await tell(mind, "what is the capital of france")
    assert len(engine.calls) == 1


async def test_a_change_of_life_replaces_the_old_fact_only_once_it_is_accepted(
    mind, engine, encoders, background
):
    await run(mind, "memory add", text="My brother lives in Toronto.", at="2025-01-05")
    (old,) = await run(mind, "memory list")
    engine.says(
        "his home: 0",
        "How exciting.",
        LASTING,
        "my brother moved to lisbon",
        "brother's home / brother's home: replaces",
    )
    await tell(mind, "my brother moved to lisbon last month, what should i see when i visit")
    assert await facts(mind) == ["My brother lives in Toronto."]
    (proposal,) = await run(mind, "memory list", proposed=True)
    await run(mind, "memory keep", id=proposal["id"])
    assert await facts(mind) == ["my brother moved to lisbon"]
    (kept,) = [memory for memory in await run(mind, "memory list") if memory["id"] == old["id"]]
    assert (kept["superseded_by"], kept["at"]) == (proposal["id"], old["at"])


@pytest.mark.parametrize("question", ["what do u know about me", "was weißt du eigentlich über mich?"])
async def test_code_lists_what_is_known_about_the_user(mind, engine, encoders, question):
    await run(mind, "memory add", text="I live in Porto.", at="2025-01-05")
    await run(mind, "memory add", text="I live in *Lisbon*.", at="2026-02-03")
    reply = (await ask(mind, question)).reply
    assert reply.text.endswith("\n\n- I live in \\*Lisbon\\*. (2026-02-03)")
    assert engine.calls == []


async def test_remember_that_is_consent_for_several_sentences(mind, engine, encoders):
    fact = (
        "the most points in a season were scored by the Northgate team in 2023, with 575 points. "
        "They also won 19 of the 22 races in that season, which is the record"
    )
    engine.says(f'remember("{fact}")', "reply()")
    await ask(mind, f"Remember that {fact}")
    assert await facts(mind) == [fact]
