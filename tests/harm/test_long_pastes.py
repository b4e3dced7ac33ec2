"""A paste that is longer than the context is read as an attachment is."""

import openai
import pytest

from mindloft.server.hosting import hosting
from tests.support.helpers import ask, files_holding, refusal, run

FACT = "The spare key to the boathouse is kept under the green watering can."
QUESTION = "Where is the spare key to the boathouse?"
DAYS = [f"On day {n} the crew mended {n % 7 + 2} nets and walked along the shore." for n in range(220)]
PASTE = "\n".join([*DAYS[:110], FACT, *DAYS[110:]])


@pytest.fixture
def reader(scripted):
    """A model that knows only what it is shown."""
    scripted.default = lambda request: FACT if FACT in str(request["messages"]) else "I do not know."
    return scripted


@pytest.mark.parametrize(
    "message",
    [
        f"{PASTE}\n\n{QUESTION}",
        f"{QUESTION}\n\n{PASTE}",
        f"{PASTE} Tell me where the boathouse key is kept.".replace("\n", " "),
    ],
    ids=["asked after", "asked before", "on one line"],
)
async def test_its_middle_is_found_and_quoted(mind, reader, encoders, message):
    turn = await run(mind, "ask", text=message)
    assert turn["answer"] == FACT
    assert [source["quote"] for source in turn["sources"]] == [FACT]


async def test_it_can_be_asked_about_later_even_with_no_search_model(mind, reader):
    await ask(mind, PASTE)
    await ask(mind, "Thanks")
    assert (await ask(mind, QUESTION)).reply.text == FACT


async def test_a_summary_reads_all_of_it(mind, reader):
    await ask(mind, f"Summarise this:\n{PASTE}")
    read = str(reader.requests)
    assert all(line in read for line in (FACT, *DAYS))


async def test_a_served_agent_searches_it_and_stores_nothing(mind, reader, encoders, folders):
    messages = [
        {"role": "user", "content": PASTE},
        {"role": "assistant", "content": "What would you like to know?"},
        {"role": "user", "content": QUESTION},
    ]
    async with (
        hosting(mind, 0) as address,
        openai.AsyncOpenAI(base_url=address.url, api_key=address.token) as client,
    ):
        reply = await client.chat.completions.create(model="Ada", messages=messages)
    assert reply.choices[0].message.content.startswith(FACT)
    assert not files_holding(folders.home, "boathouse")


async def test_a_tool_is_chosen_from_the_whole_of_a_message_that_fits(mind, reader, granted):
    text = "\n".join([*DAYS[:80], FACT, *DAYS[80:90]])
    await ask(mind, f"Write this to the file log.txt:\n{text}\nSave it in log.txt.")
    assert reader.requests[0]["tools"]
    assert FACT in reader.sent(0)[-1][1]


async def test_feedback_that_a_goal_has_no_room_for_is_refused_and_not_cut(mind, reader):
    waiting = await run(mind, "goal", text="Tidy")
    refused = await refusal(mind, "goals resume", id=waiting["goal"], text=" ".join(DAYS[:80]))
    assert "at most 4,000 characters" in refused
