import contextlib
import json
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from mindloft.chats.transfer import reading
from mindloft.core.errors import InputError
from mindloft.core.events import ignore
from mindloft.core.folders import Folders
from mindloft.core.widgets import ChoicesWidget, FileWidget
from mindloft.mind import open_mind
from tests.support.helpers import ask, turn_request, visible


def node(parent, role, text, time=None, **more):
    content = {"content_type": "text", "parts": [text]}
    return {
        "parent": parent,
        "message": {"author": {"role": role}, "create_time": time, "content": content, **more},
    }


def conversation(key="c1", title="Trip"):
    picture = {"content_type": "multimodal_text", "parts": [{"content_type": "image_asset_pointer"}, "Köln?"]}
    mapping = {
        "root": {"parent": None, "message": None},
        "system": node("root", "system", ""),
        "hidden": node("system", "user", "context", metadata={"is_visually_hidden_from_conversation": True}),
        "question": node("hidden", "user", "", 1700000000.5, content=picture),
        "call": node("question", "assistant", "search()", recipient="browser"),
        "result": node("call", "tool", "results"),
        "answer": node("result", "assistant", "Go by train. \ue200cite\ue202turn0\ue201", 1700000010),
        "other": node("question", "assistant", "Fly.", 1700000020),
        "thought": node("answer", "assistant", "", content={"content_type": "thoughts", "thoughts": []}),
    }
    return {
        "id": key,
        "title": title,
        "create_time": 1700000000,
        "current_node": "thought",
        "mapping": mapping,
    }


async def load(mind, path, value=None, encoding="utf-8"):
    if value is not None:
        path.write_text(json.dumps(value, ensure_ascii=False, indent=1), encoding)
    return await mind.importer.run(path, (await mind.agents.find()).id, ignore)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
async def test_chatgpt_keeps_branches_and_dates_and_drops_what_was_never_shown(mind, tmp_path, encoding):
    assert (await load(mind, tmp_path / "c.json", [conversation()], encoding)).imported == 1
    question, answer = await mind.messages.branch((await mind.chats.require("Trip")).leaf_id)
    assert (question.message.text, question.message.created_at) == (
        "[image not imported]\n\nKöln?",
        1700000000.5,
    )
    assert answer.message.text == "Go by train."
    await mind.messages.reveal(answer.versions[1])
    assert (await visible(mind, "Trip"))[-1].text == "Fly."


async def test_a_second_import_adds_only_what_is_new(mind, tmp_path):
    archive = tmp_path / "export.zip"
    with zipfile.ZipFile(archive, "w") as zipped:
        zipped.writestr("export/conversations-000.json", json.dumps([conversation()]))
        zipped.writestr("export/conversations-001.json", json.dumps([conversation("c2", None)]))
        zipped.writestr("export/user.json", "{}")
    assert (await load(mind, archive)).imported == 2
    assert str(await load(mind, archive)) == "0 chats imported, 2 already here."
    longer = conversation() | {"current_node": "more"}
    longer["mapping"]["more"] = node("thought", "user", "Thanks", 1700000099)
    assert (await load(mind, tmp_path / "c.json", [longer])).updated == 1
    assert [message.text for message in await visible(mind, "Trip")][1:] == ["Go by train.", "Thanks"]
    assert len(await mind.chats.all()) == 2


async def test_bad_conversations_are_named_and_the_rest_go_on(mind, tmp_path):
    circle = conversation("c2", "Circle")
    circle["mapping"]["system"]["parent"] = "answer"
    odd = conversation("c3", "Odd \ud83d text\0")
    (tmp_path / "c.json").write_text(json.dumps([circle, 7, odd, conversation()]))
    report = await load(mind, tmp_path / "c.json")
    assert report.imported == 2
    assert "Circle" in report.errors[0]
    assert await mind.chats.find("Odd \ufffd text\ufffd")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not valid JSON"),
        (b"Dear diary", "not valid JSON"),
        (b'{"hello": 1}', "not a chat export"),
        (b"[1, 2]", "not a chat export"),
        (b'{"format": "mindloft-chats", "version": 99}', "newer Mindloft"),
        (b"PK\x03\x04 cut short", "unfinished zip"),
        (json.dumps([conversation()]).encode()[:-30], "cut short"),
    ],
)
async def test_a_file_that_is_no_export_is_refused_with_the_cause(mind, tmp_path, content, message):
    (tmp_path / "file.json").write_bytes(content)
    with pytest.raises(InputError, match=message):
        await load(mind, tmp_path / "file.json")
    assert not await mind.chats.all()


async def test_an_export_past_the_size_limit_is_refused_unread(mind, tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "MOST_BYTES", 100)
    with pytest.raises(InputError, match="limit"):
        await load(mind, tmp_path / "c.json", [conversation()])


async def test_our_own_export_comes_back_whole_in_another_data_folder(mind, scripted, folders, tmp_path):
    scripted.script = ["<think>Hm</think>One", "Two"]
    first = await ask(mind, "Zoë says \\ud800 and 田中")
    await (await mind.stream.regenerate(first.reply.id, turn_request())).wait()
    await mind.messages.reveal(first.reply.id)
    await mind.chats.pin(first.reply.chat_id, True)
    await mind.exporter.write(await mind.chats.all(), "json", tmp_path / "one.json")
    assert (await load(mind, tmp_path / "one.json")).unchanged == 1
    async with open_mind(Folders(tmp_path / "other", folders.models)) as other:
        await load(other, tmp_path / "one.json")
        await other.exporter.write(await other.chats.all(), "json", tmp_path / "two.json")
        assert [message.text for message in await visible(other)] == ["Zoë says \\ud800 and 田中", "One"]
    assert (tmp_path / "two.json").read_bytes() == (tmp_path / "one.json").read_bytes()


async def test_an_imported_chat_holds_no_call_that_a_click_or_a_yes_would_make(mind, tmp_path):
    call, date = {"tool": "delete_file", "arguments": {"path": "notes.txt"}}, "2026-03-01T09:00:00Z"
    reply = {"id": "m2", "parent": "m1", "role": "assistant", "text": "Hi", "created_at": date}
    reply["status"] = "interrupted"
    reply["calls"] = [{"tool": "add_todo", "arguments": {}, "result": "Added.", "undo": [call]}]
    reply["widgets"] = [
        {"kind": "approval", "approval": {"id": "1", "call": call, "effect": "write"}},
        {"kind": "choices", "options": ["More"], "calls": [call]},
        {"kind": "file", "path": "a.txt", "note": "New", "change": 1},
    ]
    question = {"id": "m1", "parent": None, "role": "user", "text": "Hello", "created_at": date}
    chat = {"id": "c", "title": "test", "created_at": date, "updated_at": date, "messages": [question, reply]}
    await load(mind, tmp_path / "c.json", {"format": "mindloft-chats", "version": 1, "chats": [chat]})
    _, stored = await visible(mind)
    assert stored.widgets == (ChoicesWidget(("More",)), FileWidget("a.txt", "New"))
    assert (stored.calls[0].result, stored.calls[0].undo) == ("Added.", ())


async def test_markdown_keeps_text_as_text(mind, scripted, tmp_path):
    scripted.script = [
        "**Bold** <script>x</script> ![a](http://x/y.png) `List<int>`\n```c\nif (a<b) {",
        "Done",
    ]
    await ask(mind, '# List<int> <img src="file:x"> *a* snake_case', "A <b> title")
    await ask(mind, "Next", "A <b> title")
    await mind.exporter.write(await mind.chats.all(), "markdown", tmp_path / "chat.md")
    html = MarkdownIt().render((tmp_path / "chat.md").read_text("utf-8"))
    assert not any(tag in html for tag in ("<img", "<script", "<b>", "<em>"))
    for expected in (
        "<p># List&lt;int&gt;",
        "<strong>Bold</strong>",
        "<code>List&lt;int&gt;</code>",
        "<p>Next</p>",
    ):
        assert expected in html


async def test_a_long_imported_chat_can_be_continued_without_reading_all_of_it(mind, scripted, tmp_path):
    roles = ["user", "assistant"]
    mapping = {str(n): node(str(n - 1), roles[n % 2], f"Message number {n}. " * 10) for n in range(3000)}
    await load(mind, tmp_path / "c.json", [{"title": "Long", "current_node": "2999", "mapping": mapping}])
    turn = await ask(mind, "Where were we?", "Long")
    assert turn.reply.status == "done"
    assert len(scripted.requests) == 4
    assert "not covered" in scripted.sent()[0][1]


keys = st.sampled_from(
    ["mapping", "parent", "message", "content", "parts", "title", "create_time", "messages", "a"]
)
values = st.recursive(
    st.none()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.integers(-9, 10**14)
    | st.text(max_size=3)
    | keys,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=4),
)


@given(
    st.sampled_from(list(conversation()["mapping"])[1:]),
    st.sampled_from(["create_time", "content", "author", "metadata"]),
    keys,
    values,
)
def test_any_mangled_conversation_is_read_or_skipped(tmp_path, name, inner, outer, value):
    changed = conversation()
    changed["mapping"][name]["message"][inner] = value
    (tmp_path / "c.json").write_text(json.dumps([changed, conversation() | {outer: value}, value]))
    with contextlib.suppress(InputError):
        assert len(list(reading.read_export(tmp_path / "c.json"))) == 3
