"""Answers from documents in conversation: follow-ups, sums, comparisons, other languages and the check."""

from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindloft.core.events import ignore
from mindloft.memory.scopes import SHARED
from mindloft.workspace.answers.documents import NOT_IN_FILES
from mindloft.workspace.answers.sums import figures_of, read_sum
from mindloft.workspace.verify.citations import Checker
from mindloft.workspace.verify.currencies import in_their_currency
from mindloft.workspace.verify.figures import holds_figure, stray_figures
from tests.support.helpers import ask, run

ELM = "Lease for 12 Elm Road\n\nThe monthly rent is $1,450. Dogs are not permitted on the premises.\n"
HARBOUR = "Lease for 8 Harbour Street\n\nThe monthly rent is $1,795. One dog may be kept for $35 a month.\n"


@pytest.fixture
async def leases(mind, encoders, tmp_path):
    (folder := tmp_path / "leases").mkdir()
    (folder / "elm.txt").write_text(ELM)
    (folder / "harbour.txt").write_text(HARBOUR)
    await run(mind, "docs add", path=str(folder))


async def check(mind, question, answer):
    found = await mind.long_term.search.search(question, [SHARED], 1, ignore)
    return await Checker(mind.encoders).check(question, answer, [found[0].passage])


async def test_a_follow_up_is_searched_for_as_the_model_makes_it_stand_alone(mind, engine, leases):
    engine.says("The monthly rent is $1,450.", "What is the rent at Harbour Street?", "It is $1,795 a month.")
    assert (await ask(mind, "What does my Elm Road lease say the rent is?")).reply.sources
    reply = (await ask(mind, "and at the harbour one?")).reply
    assert [(source.file, source.quote) for source in reply.sources] == [
        ("harbour.txt", "The monthly rent is $1,795.")
    ]


async def test_the_calculator_overrules_the_models_sum_and_both_files_are_cited(mind, scripted, leases):
    scripted.script = ["Harbour Street costs $355 more.", "1,795 - 1,450"]
    reply = (await ask(mind, "how much more is my rent at harbour street than at elm road?")).reply
    assert reply.text == "1795 − 1450 = **345**"
    assert {source.file for source in reply.sources} == {"elm.txt", "harbour.txt"}


async def test_a_comparison_reads_all_of_both_files(mind, scripted, leases):
    scripted.script = ["Elm Road costs $1,450, and Harbour Street $1,900."]
    reply = (await ask(mind, "compare my two leases")).reply
    assert all(line in scripted.sent()[-1][1] for line in (ELM + HARBOUR).splitlines())
    assert {source.file for source in reply.sources} == {"elm.txt", "harbour.txt"}
    assert reply.notices == ("Check 1900: not found in the passages that were read.",)


async def test_a_german_question_finds_an_english_sentence_and_is_told_to_answer_in_german(
    mind, scripted, leases
):
    scripted.script = ["Die Miete beträgt 1.450 Euro im Monat."]
    reply = (await ask(mind, "Wie hoch ist die Miete in meinem Mietvertrag für die Elm Road?")).reply
    assert reply.text == "Die Miete beträgt 1.450 $ im Monat."
    assert "auf Deutsch" in scripted.sent()[-1][1]
    assert ([source.quote for source in reply.sources], reply.notices) == (
        ["The monthly rent is $1,450."],
        (),
    )


async def test_a_claim_is_judged_by_its_meaning_and_not_its_words(mind, leases):
    question = "Are dogs permitted at Elm Road?"
    reworded = await check(mind, question, "You can't have a dog there.")
    assert [source.quote for source in reworded.sources] == ["Dogs are not permitted on the premises."]
    reversed_claim = await check(mind, question, "Dogs are permitted on the premises.")
    assert (reversed_claim.sources, reversed_claim.unsupported) == (
        [],
        ["Dogs are permitted on the premises."],
    )


@given(st.integers(1, 10**9))
def test_a_figure_is_the_same_in_english_german_and_french_spelling(cents):
    english = f"{Decimal(cents) / 100:,.2f}"
    for written in (english.translate(str.maketrans(",.", signs)) for signs in (",.", ".,", "\u202f,")):
        assert holds_figure(f"It costs {english}.", written)
        assert not stray_figures(f"Es kostet {written} Euro.", f"It costs {english}.")
        assert stray_figures(f"Es kostet {written} Euro.", "It is free.")


@given(st.integers(400, 10**6), st.integers(400, 10**6))
def test_a_sum_takes_only_figures_that_were_read(first, second):
    figures = figures_of([f"The fee is ${first:,} and the deposit is ${second:,}."])
    assert read_sum(f"{first:,} + {second:,} =", figures).value == first + second
    assert read_sum(f"{first:,} + {first + second}", figures) is None
    assert read_sum(f"{first:,}", figures) is None


@given(
    st.lists(st.sampled_from(["450", "0", "12", " + ", " / ", " - ", "(", ")", "=", ",", "x"]), max_size=9)
)
def test_no_writing_breaks_the_reading_of_a_sum(pieces):
    worked = read_sum("".join(pieces), figures_of(["It costs 450, and parking costs 0."]))
    assert worked is None or worked.value != 0


async def test_a_model_that_would_decline_writes_nothing_from_the_passages(mind, engine, leases):
    engine.says("NONE")
    reply = (await ask(mind, "What is the monthly rent for 12 Elm Road?", sources_only=True)).reply
    assert (reply.text, [call.output for call in engine.calls]) == (NOT_IN_FILES, [""])


@pytest.mark.parametrize(
    ("verdict", "shown"), [("whether they can eat it: 1", True), ("the recipe: 0", False)]
)
async def test_a_doubtful_memory_is_shown_only_if_the_model_picks_it(mind, engine, encoders, verdict, shown):
    await run(mind, "memory add", text="im allergic to shellfish")
    engine.says(verdict, "I see.")
    await ask(mind, "friend is making shrimp scampi, ok for me?")
    assert ("shellfish" in engine.calls[-1].prompt, engine.unsaid) == (shown, [])


@given(st.integers(1, 10**6), st.sampled_from(["{} Euro", "€{}", "{} €", "{} euros", "EUR {}"]))
def test_an_amount_gets_another_currency_only_from_the_same_figure(amount, form):
    said = f"Es kostet {form.format(amount)}."
    corrected = in_their_currency(said, f"The fee is ${amount:,}.")
    assert ("$" in corrected, "€" in corrected, "eur" in corrected.lower()) == (True, False, False)
    assert holds_figure(corrected, str(amount))
    for read in (f"The fee is ${amount + 1}.", f"It is ${amount} or {amount} euros.", f"{amount} Europeans"):
        assert in_their_currency(said, read) == said
