import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtGui import QColor

from mindloft.ui.kit.theme import VALUES
from mindloft.ui.markdown.blocks import Code, Prose, settled_length, split_blocks

PIECES = [
    "\n",
    "\n\n",
    "```",
    "1. ",
    "- ",
    "> ",
    "    ",
    "# ",
    "<img src=x>",
    "![a](b)",
    "word ",
    "|a|\n|-|\n",
    "*",
]
markdown = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


def words(blocks):
    return "".join(each.html if isinstance(each, Prose) else each.text for each in blocks).count("word")


@given(markdown)
def test_prose_holds_only_harmless_tags(text):
    html = "".join(block.html for block in split_blocks(text) if isinstance(block, Prose))
    allowed = {"p", "br", "hr", "h1", "h2", "ul", "ol", "li", "em", "strong", "code", "blockquote"}
    assert set(re.findall(r"</?(\w+)", html)) <= allowed | {"table", "thead", "tbody", "tr", "th", "td"}


@given(markdown)
def test_cutting_off_the_settled_start_loses_no_word(text):
    length = settled_length(text)
    assert words(split_blocks(text[:length]) + split_blocks(text[length:])) >= words(split_blocks(text))


def test_a_list_carries_on_after_code_inside_it():
    first, code, rest = split_blocks("1. Install\n   ```sh\n   make\n   ```\n2. Run")
    assert "Install" in first.html
    assert code == Code("make", "sh")
    assert rest.html.replace("\n", "") == '<ol start="2"><li>Run</li></ol>'


def luminance(colour):
    linear = [
        c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in QColor(colour).getRgbF()[:3]
    ]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("name", ["light", "dark"])
def test_text_has_enough_contrast(name):
    colours = VALUES[name]
    surfaces = ["background", "side", "rail", "raised", "sunken", "hover", "accent_soft", "danger_soft"]
    pairs = [(ink, surface) for ink in ("text", "muted", "accent", "danger") for surface in surfaces]
    pairs += [("on_accent", "accent"), *((ink, "sunken") for ink in colours if ink.startswith("code_"))]
    for ink, surface in pairs:
        dark, light = sorted([luminance(colours[ink]), luminance(colours[surface])])
        assert (light + 0.05) / (dark + 0.05) >= 4.5, (ink, surface)


@pytest.mark.parametrize("piece", ["word\n", "```\nword\n```\n", "- ```\n  word\n  ```\n"])
@pytest.mark.parametrize("count", [200, 9000])
def test_what_is_too_much_to_format_is_still_shown(piece, count):
    blocks = split_blocks(piece * count)
    assert len(blocks) < 160
    assert words(blocks) == count
