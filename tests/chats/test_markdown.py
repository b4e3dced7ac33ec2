import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from mindloft.chats.transfer.markdown import fenced, inert, literal

PIECES = [
    *["\n", "\n\n", "\r", " ", "    ", "\t", "`", "``", "```", "~~~", "\\", "- ", "1. ", "> ", "# ", "a"],
    *["<img src=x>", "<script>", "<!--", "<", "![a](b)", "![a]", "!", "[a]: b", "[a]", "[", "](", ")"],
    *["|", "|a|b|\n|-|-|\n", "\ue000", "\ue0007\ue000", "&lt;"],
]
texts = st.lists(st.sampled_from(PIECES), max_size=16).map("".join)
VIEWERS = [MarkdownIt(), MarkdownIt().enable("table")]


@settings(max_examples=400)
@given(texts, texts, texts)
@pytest.mark.slow
def test_nothing_is_live_and_no_message_swallows_the_next(first, typed, second):
    page = f"## A\n\n{inert(first)}\n\n## You\n\n{literal(typed)}\n\n## B\n\n{inert(second)}\n\n## End\n"
    for viewer in VIEWERS:
        html = viewer.render(page)
        assert not any(tag in html for tag in ("<img", "<script", "<!--"))
        assert all(f"<h2>{name}</h2>" in html for name in ("You", "B", "End"))


@pytest.mark.parametrize(
    "reply",
    [
        "Use `List<int>` or ``a ` <b>``, when x < 3.",
        "1. Run:\n   ```html\n   <img src=x> ![a](b)\n   ```\n2. Done",
        "> ```\n> for x in a[1]: <b>\n> ```",
        "Indented:\n\n    <div>\\\\</div>",
    ],
)
def test_code_is_left_as_it_was_written(reply):
    assert inert(reply) == reply


def test_prose_keeps_its_markdown_and_shows_its_tags():
    html = MarkdownIt().render(inert("**A** <b> \\<i> [link](http://[::1]:80/)\n\n[1]: note"))
    assert "<strong>A</strong> &lt;b&gt; &lt;i&gt; <a " in html
    assert "[1]: note" in html


@pytest.mark.parametrize("piece", ["<s", "|\n", " [link", "![", "```\n>", "&"])
def test_a_reply_that_is_too_much_to_parse_is_fenced_whole(piece):
    reply = "<img src=x>" + piece * 30_000
    assert inert(reply) == fenced(reply)
