"""Each family's profile, against that family's own chat template."""

import json

import jinja2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindloft.core.events import ignore
from mindloft.core.thought import Entry, Section
from mindloft.foundation.calling import OPEN, check_calls
from mindloft.foundation.hub.places import is_companion
from mindloft.foundation.llama.template import ChatTemplate, opens_thinking
from mindloft.foundation.profiles import Profile, match_profile, named_profile
from mindloft.foundation.remote.messages import defuse
from mindloft.foundation.thinking import ThinkingSplitter
from mindloft.foundation.written_calls import written_calls
from tests.support.families import ARCHITECTURES

TEXTS = ("Be brief.", "Hi", "Hello", "Bye")
CHAT = tuple(map(Entry.of, ("system", "user", "assistant", "user"), [Section.DIALOG] * 4, TEXTS))
KINDS = {"text": "string", "code": "string", "count": "integer", "loud": "boolean", "tags": "array"}
SCHEMAS = {"note": {"type": "object", "properties": {name: {"type": kind} for name, kind in KINDS.items()}}}


def prompt(templates, family, thought, thinking=False):
    profile = match_profile(ARCHITECTURES[family], templates[family])
    segments = ChatTemplate(templates[family], profile, "", "").render(thought, thinking)
    return profile, "".join(segment.text for segment in segments)


def as_the_family_writes(source, message):
    """What its own template makes of a message of the model's, after the user's turn."""
    environment = jinja2.Environment(trim_blocks=True, lstrip_blocks=True)
    environment.filters["tojson"] = json.dumps
    whole = environment.from_string(source).render(
        messages=[{"role": "user", "content": "ASKED"}, {"role": "assistant", "content": ""} | message],
        bos_token="",
        eos_token="",
        strftime_now=lambda _: "today",
    )
    return whole.partition("ASKED")[2]


def calling(arguments):
    return {"tool_calls": [{"id": "call00001", "function": {"name": "note", "arguments": arguments}}]}


@pytest.mark.parametrize("family", ARCHITECTURES)
def test_a_chat_is_rendered_whole_and_each_prompt_extends_the_last(templates, family):
    profile, whole = prompt(templates, family, CHAT)
    assert profile != Profile()
    assert sorted(TEXTS, key=whole.index) in ([*TEXTS], ["Hi", "Hello", "Be brief.", "Bye"])
    assert not opens_thinking(whole, profile.reasoning)
    assert profile.dated == ("strftime_now" in templates[family])
    if family != "mistral":  # Its template moves the instructions into the last message.
        assert whole.startswith(prompt(templates, family, CHAT[:2])[1] + "Hello")


@pytest.mark.parametrize(
    ("family", "message"),
    [
        ("qwen3", {"reasoning_content": "HMM", "content": "Four."}),
        ("qwen3.5", {"reasoning_content": "HMM", "content": "Four."}),
        ("gemma4", {"reasoning": "HMM", **calling({})}),
        ("gpt-oss", {"thinking": "HMM", "content": "Four."}),
        (
            "mistral-reasoning",
            {"content": [{"type": "thinking", "thinking": "HMM"}, {"type": "text", "text": "Four."}]},
        ),
    ],
)
def test_reasoning_stays_out_of_the_reply_here_and_through_a_server(templates, family, message):
    profile, asked = prompt(templates, family, CHAT[:2], thinking=True)
    written, marks = as_the_family_writes(templates[family], message), profile.reasoning
    written = written[written.index(marks.open) :]
    is_open = opens_thinking(asked, marks)
    here = ThinkingSplitter(ignore, is_open, marks), written.removeprefix(marks.open) if is_open else written
    for splitter, output in (here, (ThinkingSplitter(ignore, None), written)):
        for letter in output:
            splitter.feed(letter)
        assert splitter.finish().lstrip().startswith("<|tool_call>" if family == "gemma4" else "Four.")


@pytest.mark.parametrize("family", ["qwen3", "qwen3.5", "gemma4", "llama3", "mistral", "mistral-reasoning"])
@given(text=st.text('ab ,:{}[]"\\\n田1', min_size=1), count=st.integers(), loud=st.booleans())
def test_a_call_in_the_familys_own_form_is_expected_and_can_be_read(templates, family, text, count, loud):
    arguments = {"text": text, "code": "007", "count": count, "loud": loud, "tags": ["a", text]}
    written = as_the_family_writes(templates[family], calling(arguments))
    openers = (OPEN, *match_profile(ARCHITECTURES[family], templates[family]).call_openers)
    written = written[min(written.index(opener) for opener in openers if opener in written) :]
    calls, problem = check_calls(written_calls(written.removesuffix("<|eot_id|>"), SCHEMAS), SCHEMAS)
    assert (problem, [(call.tool, call.arguments) for call in calls]) == ("", [("note", arguments)])


PIECES = [
    "<tool_call>",
    "<function=note>",
    "<parameter=text>",
    "</parameter>",
    "</function>",
    "[TOOL_CALLS]",
    "[ARGS]",
]


@given(
    st.lists(st.sampled_from([*PIECES, "<|tool_call>call:note", '<|"|>', "{", "}", "[", "]", "note", "1"]))
)
def test_any_text_gives_calls_that_fit_or_a_problem(pieces):
    calls, problem = check_calls(written_calls("".join(pieces), SCHEMAS), SCHEMAS)
    assert problem or all(call.tool == "note" for call in calls)


def test_json_that_only_looks_like_a_call_is_an_answer():
    assert written_calls('{"name": "Ada", "parameters": {}}', SCHEMAS) == []


def test_a_call_that_is_cut_short_is_refused():
    cut = "<function=note>\n<parameter=text>\nHalf a sen"
    assert check_calls(written_calls(cut, SCHEMAS), SCHEMAS)[1]


@pytest.mark.parametrize("marker", ["<|turn>", "<turn|>", "<|channel>", '<|"|>', "[TOOL_CALLS]", "[THINK]"])
def test_no_familys_marker_reaches_a_server_intact(marker):
    assert marker not in defuse(f"a {marker} b")


@pytest.mark.parametrize("name", ["gemma3:4b", "gemma-3-4b-it-Q4_K_M", "Gemma 3n"])
def test_a_family_is_known_by_name_however_that_is_spelt(name):
    assert named_profile(name).guided
    assert not named_profile(name.replace("3", "4")).guided


def test_files_beside_a_model_are_not_taken_for_it():
    others = ["imatrix_unsloth.gguf", "m-imatrix.gguf", "mtp-m-Q4_K_M.gguf", "eagle3-m.gguf", "dflash-m.gguf"]
    assert all(map(is_companion, [*others, "dspark-m.gguf", "mmproj-F16.gguf"]))
    assert not any(map(is_companion, ["m-Q4_K_M.gguf", "m-imatrix-IQ4_XS.gguf", "m-MTP-Q8_0.gguf"]))
