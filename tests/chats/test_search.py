import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindloft.core.errors import InputError
from mindloft.store.fulltext import all_words
from tests.support.helpers import ask, turn_request


@pytest.mark.parametrize(
    "query", ["köln", "KOLN trains", "trai", '"Köln" AND', "東京", "🙂", "c++", "holiday"]
)
@pytest.mark.slow
async def test_a_chat_is_found_by_what_people_type(mind, scripted, query):
    await ask(mind, "Something else", "other")
    await ask(mind, "Trains to Köln and 私は東京に行く 🙂 in C++", "Holiday plans")
    assert [hit.title for hit in await mind.search.search(query)] == ["Holiday plans"]


async def test_a_chat_is_found_by_a_word_of_another_script(mind, scripted):
    chats = {
        "book": "यह किताब मेरी है",
        "scribe": "वह कातिब है",
        "lease": "임대계약은 3월에 끝나요",
        "cat": "我的猫在北京",
    }
    for title, text in chats.items():
        await ask(mind, text, title)
    for query, titles in {
        "किताब": ["book"],
        "계약을": ["lease"],
        "猫": ["cat"],
        "北京 猫": ["cat"],
        "狗": [],
    }.items():
        assert [hit.title for hit in await mind.search.search(query)] == titles


async def test_a_hidden_branch_is_searched_too(mind, scripted):
    first = await ask(mind, "About marmalade")
    await (await mind.stream.edit(first.question.id, "About jam", turn_request())).wait()
    assert [hit.message_id for hit in await mind.search.search("marmalade")] == [first.question.id]


@given(
    st.lists(
        st.sampled_from(['"', "*", "(", "NEAR", "OR", "-", ":", "^", " ", "a"]) | st.text("ab'é_", max_size=3)
    ).map("".join)
)
def test_no_text_is_query_syntax(text):
    import sqlite3
    from contextlib import closing

    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE VIRTUAL TABLE t USING fts5 (text)")
        db.execute("INSERT INTO t VALUES (?)", (text,))
        if query := all_words(text):
            assert db.execute("SELECT count(*) FROM t WHERE t MATCH ?", (query,)).fetchone() == (1,)


async def test_pinned_chats_come_first_and_a_shared_title_is_not_guessed(mind, scripted):
    old, new = (await ask(mind, "Hi", "old")).reply.chat_id, (await ask(mind, "Hi", "new")).reply.chat_id
    await mind.chats.pin(old, True)
    assert [chat.id for chat in await mind.chats.all()] == [old, new]
    await mind.chats.rename(new, " old\n")
    with pytest.raises(InputError, match=f"{old}"):
        await mind.chats.find("old")
