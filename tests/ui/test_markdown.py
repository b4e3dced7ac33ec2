import re
from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QScrollBar

from mindloft.ui.kit.theme import VALUES, theme
from mindloft.ui.markdown.rendering import Painters, render, settled_length
from mindloft.ui.markdown.view import MarkdownView
from tests.support.helpers import until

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
    "$",
    "$$",
    "\\(",
    "\\)",
    "\\[",
    "\\]",
    "[ ] ",
]
markdown = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


def html_of(text):
    return render(text, Painters(formula=lambda formula: f"«{escape(formula.tex)}»"))


@given(markdown)
def test_only_harmless_tags_come_out(text):
    allowed = {"p", "br", "hr", "h1", "h2", "ul", "ol", "li", "em", "strong", "code", "pre", "blockquote"}
    assert set(re.findall(r"</?(\w+)", html_of(text))) <= allowed | {
        "table",
        "thead",
        "tbody",
        "tr",
        "th",
        "td",
    }


@given(markdown)
def test_cutting_off_the_settled_start_loses_no_word(text):
    length = settled_length(text)
    assert (html_of(text[:length]) + html_of(text[length:])).count("word") >= html_of(text).count("word")


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        (r"So $x^2$ and \(a_1 * b_1\), for $ n $ items", ["x^2", "a_1 * b_1", "n"]),
        ("Then\n$$\na\n- b\n$$\nand\n\\[\nc\n=\nd\n\\]", ["a\n- b", "c\n=\nd"]),
        (r"Inline $$e = mc^2$$ and \[ y \]", ["e = mc^2", "y"]),
        (r"It costs $5, so $c = \$5$ or $2x$", [r"c = \$5", "2x"]),
        ("From $5 to $10, $5-$10, ($5/$6), 5$ or 10$, US$ 5 or US$ 6", []),
        ("$ 5 + $ 10 = $ 15, and rated $$ or $$$", []),
        (r"`$x$` and $HOME/$USER, \$x\$, note \[1\], and an open $\frac{a", []),
    ],
)
def test_formulas_are_found_and_prices_are_left_alone(text, formulas):
    assert re.findall("«(.*?)»", html_of(text), re.DOTALL) == formulas


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["$", "US$", "$ "]),
            st.sampled_from(["5", "1,200.50", "0.99", "3k"]),
            st.sampled_from(
                [" and ", " to ", "-", "/", ", ", ". Then ", " + ", " = ", " (", ") or ", " a month, "]
            ),
        ),
        max_size=6,
    )
)
def test_no_run_of_prices_becomes_a_formula(prices):
    assert "«" not in html_of("Pay " + "".join(map("".join, prices)))


async def shown(qtbot, text):
    theme().apply("light")
    qtbot.addWidget(view := MarkdownView())
    view.resize(500, 100)
    view.show()
    view.show_text(text)
    return view


async def test_a_selection_runs_across_a_reply_and_is_copied_with_its_formatting(qtbot):
    view = await shown(
        qtbot, "**Bold** $x^2$ $\\frac{1}{$\n\n```sh\nmake\n```\n\n- [x] done\n- [ ] open\n\nEnd"
    )
    await until(lambda: view.toHtml().count("<img") == 1)
    assert re.findall(r'<li class="(\w+)"', view.toHtml()) == ["checked", "unchecked"]
    view.selectAll()
    copied = view.createMimeDataFromSelection()
    assert copied.text().split() == ["Bold", "$x^2$", "$\\frac{1}{$", "make", "done", "open", "End"]
    assert re.search(r"font-weight:\s*[67]00[^>]*>Bold", copied.html())


async def test_a_wide_table_scrolls_by_itself(qtbot):
    names = [f"Column number {number}" for number in range(9)]
    view = await shown(qtbot, "Above\n\n" + "\n".join("|".join(cells) for cells in (names, "-" * 9, names)))

    def left_of(text):
        return view.cursorRect(view.document().find(text)).left()

    (bar,) = [bar for bar in view.findChildren(QScrollBar) if bar.isVisible()]
    above = left_of("Above")
    assert left_of(names[-1]) > view.width()
    bar.setValue(bar.maximum())
    assert (left_of("Above"), left_of(names[-1]) < view.width()) == (above, True)


async def test_a_streamed_reply_ends_as_one_that_came_whole(qtbot):
    text = "# Title\n\nWords.\n\n1. One\n2. Two\n\n```\ncode\n```\n\n|a|b|\n|-|-|\n|1|2|\n\n> Said\n\nEnd."
    whole, streamed = await shown(qtbot, text), await shown(qtbot, "")
    for length in range(len(text) + 1):
        streamed.show_text(text[:length], growing=True)
    assert (streamed.toPlainText(), streamed.height()) == (whole.toPlainText(), whole.height())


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
    html = html_of(piece * count)
    assert html.count("<pre>") < 160
    assert html.count("word") == count
