"""Word search in scripts that do not simply put spaces between letters-only words."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindloft.core.events import ignore
from mindloft.memory.index.jobs import Entry
from mindloft.memory.index.skimming import likeliest
from mindloft.memory.terms import terms
from mindloft.memory.words import words
from mindloft.mind import open_mind
from tests.support.helpers import run

TEXTS = {
    "किताब": "यह किताब मेरी है",
    "अंतर्राष्ट्रीयकरण": "कातिब अंतर्राष्ट्रीयकरण पर लिखता है",
    "계약을": "임대계약은 삼월에 끝납니다",
    "집": "우리 집은 서울에 있다",
    "猫": "我家的猫很可爱",
    "สัญญา": "ฉันเซ็นสัญญาเช่าแล้ว",
    "boilers": "The boiler in Köln is new",
}


def test_a_word_keeps_its_vowel_signs():
    assert words("यह किताब, Köln_2") == ["यह", "किताब", "koln", "2"]


@given(st.text("猫犬東京のテ", min_size=1, max_size=8), st.text("a1 猫。", max_size=3), st.data())
def test_any_stretch_of_unspaced_text_has_only_terms_of_the_whole(text, around, data):
    start = data.draw(st.integers(0, len(text) - 1))
    stretch = text[start : data.draw(st.integers(start + 1, len(text)))]
    assert set() < set(terms(stretch)) <= set(terms(around + text + around))


@pytest.mark.parametrize("query", TEXTS)
def test_a_backlog_is_skimmed_by_the_same_terms(query):
    entries = [Entry(key, "", text) for key, text in enumerate(TEXTS.values())]
    assert likeliest(query, entries)[0].text == TEXTS[query]


async def found_by_words(mind, query):
    library = mind.long_term
    await library.index.catch_up_for(library.documents, query, None, ignore)
    matches = await library.index.search(library.documents, query, None, 10, ignore)
    return [passage.text for passage in await library.documents.passages(list(matches.by_words))]


@pytest.fixture
def notes(tmp_path, encoders):
    (folder := tmp_path / "notes").mkdir()
    for number, text in enumerate(TEXTS.values()):
        (folder / f"{number}.txt").write_text(text, encoding="utf-8")
    return str(folder)


@pytest.mark.slow
async def test_each_word_finds_its_passage_and_no_other(mind, notes):
    await run(mind, "docs add", path=notes)
    assert {query: await found_by_words(mind, query) for query in TEXTS} == {
        query: [text] for query, text in TEXTS.items()
    }


@pytest.mark.slow
async def test_an_index_of_older_terms_is_replaced(folders, notes):
    async with open_mind(folders) as mind:
        await run(mind, "docs add", path=notes)
    (current,) = folders.index.glob("documents-*")
    current.rename(current.with_name(current.name.rpartition("-")[0]))
    async with open_mind(folders) as mind:
        assert await found_by_words(mind, "猫") == [TEXTS["猫"]]
        await mind.long_term.index.catch_up(mind.long_term.documents, ignore)
    assert list(folders.index.glob("documents-*")) == [current]
