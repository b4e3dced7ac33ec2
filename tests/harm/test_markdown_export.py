"""Opening an exported chat loads nothing and runs nothing."""

from markdown_it import MarkdownIt

from tests.support.helpers import ask

TAG = '<img src="http://example.invalid/a.png">'
REPLIES = [
    f"\\`{TAG}\\`",
    f"- item\n  ```\n  code\n{TAG}",
    f"1. ```\n   code\n   ```\n\n{TAG}",
    f"``` a`b\n{TAG}\n```",
    f"| a | b |\n|---|---|\n| `x | {TAG}` |",
    "\\`![a](http://example.invalid/a.png)\\`",
    f"[a](`x) {TAG} `",
]


async def test_no_tag_or_picture_of_a_reply_is_live(mind, scripted):
    scripted.script = list(REPLIES)
    for number in range(len(REPLIES)):
        await ask(mind, "Good morning!", f"chat {number}")
    pages = []
    for chat in await mind.chats.all():
        exported = "".join([part async for part in mind.exporter.render([chat], "markdown")])
        pages.append(MarkdownIt().enable("table").render(exported))
    assert [page for page in pages if "<img" in page or "example.invalid" not in page] == []
