"""DOCX, ODT and RTF. The ODT and RTF forms of the sample lease were saved by LibreOffice."""

import contextlib
from xml.sax.saxutils import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mindloft.memory.readers.formats import is_document
from mindloft.memory.readers.jobs import UnreadableError
from mindloft.memory.readers.numerals import spell
from mindloft.memory.readers.rtf import read_rtf
from mindloft.memory.words import sentences
from tests.support.reading import lines_of, members_of, read, read_sample, zipped

LEASE = [
    "Policy BK-55821",
    "1. Rent",
    "1.1 Rent is due on the first of the month.",
    "1.2 Late rent bears interest.",
    "2. Repairs",
    "2.1 The landlord mends the boiler.",
    "2.2 The tenant replaces light bulbs.",
    "Pets are allowed.",
    "Comment: Not snakes.",
    "Rent is €900.",
    "Footnote: Until June.",
    "Endnote: See the inventory.",
    "Service: Cleaning of the stairs and the hall; Unit: visit; Fee: 60",
    "Service: Gardening; Unit: visit; Fee: 95",
    "Keys are with the porter.",
    "No smoking.",
    "Call 0151 555 0101",
    "Договор, 契約 and 🙂 for Zoë.",
]
W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
ODF = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for name in ("office", "text", "table", "style")
)
WORDS = st.lists(st.text("aZ9é€{}\\<Ж契🙂", min_size=1, max_size=5), min_size=1, max_size=6)


@pytest.mark.parametrize("name", ["lease.docx", "lease.odt", "lease.rtf"])
def test_a_lease_reads_the_same_in_each_format(name):
    parsed = read_sample(name)
    lost_in_saving = ["No smoking."] if name == "lease.rtf" else []
    assert lines_of(parsed) == [line for line in LEASE if line not in lost_in_saving]
    assert (len(parsed.pages), parsed.left_out, is_document(name)) == (2, ["1 picture"], True)
    assert [row[-1] for row in parsed.tables[0].rows] == ["60", "95"]


def test_fees_with_tracked_changes_a_content_control_and_numbered_clauses():
    assert sum(int(row[-1]) for row in read_sample("tracked-in-table.docx").tables[0].rows) == 155
    assert "The deposit is 1,450" in read_sample("content-control.docx").pages[0]
    assert "2.1 The landlord mends the boiler." in sentences(read_sample("numbered-clauses.docx").pages[0])
    assert sentences("2.1. The landlord mends it.") == ["2.1. The landlord mends it."]


def test_strict_docx():
    def strict(markup):
        for usual, other in (
            (b"wordprocessingml/2006/main", b"wordprocessingml/main"),
            (b"officeDocument/2006/relationships", b"officeDocument/relationships"),
        ):
            markup = markup.replace(b"schemas.openxmlformats.org/" + usual, b"purl.oclc.org/ooxml/" + other)
        return markup

    members = {name: strict(data) for name, data in members_of("lease.docx").items()}
    assert lines_of(read("a.docx", zipped(members))) == LEASE


def docx_lines(body, numbering="", styles=""):
    parts = {
        "word/document.xml": f"<w:document {W}><w:body>{body}</w:body></w:document>",
        "word/numbering.xml": f"<w:numbering {W}>{numbering}</w:numbering>",
        "word/styles.xml": f"<w:styles {W}>{styles}</w:styles>",
    }
    return lines_of(read("a.docx", zipped(members_of("numbered-clauses.docx") | parts)))


def paragraph(settings):
    return f"<w:p><w:pPr>{settings}</w:pPr><w:r><w:t>x</w:t></w:r></w:p>"


def item(depth, number=1, more=""):
    return paragraph(f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{number}"/></w:numPr>{more}')


def definition(*levels):
    written = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="1"/><w:numFmt w:val="{form}"/>'
        f'<w:lvlText w:val="{template}"/>{"".join(more)}</w:lvl>'
        for depth, (form, template, *more) in enumerate(levels)
    )
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride>'
    lists = "".join(
        f'<w:num w:numId="{number}"><w:abstractNumId w:val="0"/>{override}</w:num>'
        for number, override in ((1, ""), (2, ""), (3, restart))
    )
    return f'<w:abstractNum w:abstractNumId="0">{written}</w:abstractNum>{lists}'


def test_clauses_continue_restart_and_skip_what_was_deleted():
    rules = definition(
        ("upperRoman", "Article %1"),
        ("decimal", "%1.%2", "<w:isLgl/>"),
        ("lowerLetter", "(%3)"),
        ("bullet", "o"),
    )
    deleted = '<w:p><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr><w:rPr><w:del/></w:rPr></w:pPr></w:p>'
    body = [item(0), deleted, item(0, 2), item(1), item(2), item(2), item(3), item(1), item(2), item(0, 3)]
    labels = ["Article I", "Article II", "2.1", "(a)", "(b)", "", "2.2", "(a)", "Article I"]
    assert docx_lines("".join(body), rules) == [f"{label} x".strip() for label in labels]


def test_numbers_come_from_a_style_unless_the_paragraph_turns_them_off():
    rules = definition(("decimal", "%1."), ("decimal", "%1.%2", '<w:pStyle w:val="Sub"/>'))
    styles = (
        '<w:style w:styleId="Top"><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>'
        '<w:style w:styleId="Sub"><w:basedOn w:val="Top"/></w:style>'
        '<w:style w:styleId="Loop"><w:basedOn w:val="Loop"/></w:style>'
    )
    body = "".join(paragraph(f'<w:pStyle w:val="{style}"/>') for style in ("Top", "Sub", "Loop"))
    body += paragraph('<w:pStyle w:val="Top"/><w:numPr><w:numId w:val="0"/></w:numPr>')
    assert docx_lines(body, rules, styles) == ["1. x", "1.1 x", "x", "x"]


@settings(max_examples=40)
@given(st.lists(st.integers(0, 2), min_size=1, max_size=12))
def test_clause_numbers_only_rise(depths):
    rules = definition(("decimal", "%1"), ("decimal", "%1.%2"), ("decimal", "%1.%2.%3"))
    lines = docx_lines("".join(map(item, depths)), rules)
    numbers = [tuple(map(int, line.split()[0].split("."))) for line in lines]
    assert numbers == sorted(set(numbers))
    assert [len(number) - 1 for number in numbers] == depths


def test_numerals():
    cases = [(4, "i"), (1994, "I"), (28, "a"), (7, "01"), (10**9, "I"), (3, "一")]
    assert [spell(*case) for case in cases] == ["iv", "MCMXCIV", "bb", "07", "1000000000", "3"]


def test_a_word_form_gives_its_ticks_and_choices_but_not_its_prompts():
    field = "<w:r><w:fldChar><w:ffData>{}</w:ffData></w:fldChar></w:r>".format
    choices = '<w:result w:val="1"/><w:listEntry w:val="Cat"/><w:listEntry w:val="Dog"/>'
    prompt = "<w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent><w:r><w:t>Click</w:t></w:r></w:sdtContent>"
    runs = [
        field('<w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox>'),
        field('<w:checkBox><w:default w:val="0"/></w:checkBox>'),
        field(f"<w:ddList>{choices}</w:ddList>"),
        f"<w:sdt>{prompt}</w:sdt>",
    ]
    assert docx_lines(f"<w:p>{''.join(runs)}</w:p>") == ["☒☐Dog"]


def odt(body, styles="", **members):
    content = (
        f"<office:document-content {ODF}><office:automatic-styles>{styles}</office:automatic-styles>"
        f"<office:body><office:text>{body}</office:text></office:body></office:document-content>"
    )
    return zipped({"content.xml": content, **members})


def odt_table(*rows):
    return (
        "<table:table>"
        + "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
        + "</table:table>"
    )


def odt_cell(text, settings=""):
    return f"<table:table-cell {settings}><text:p>{text}</text:p></table:table-cell>"


def test_odt_headings_are_numbered_and_merged_cells_filled():
    levels = "".join(
        f'<text:outline-level-style text:level="{level}" style:num-format="1" text:display-levels="{level}"/>'
        for level in (1, 2)
    )
    headings = "".join(f'<text:h text:outline-level="{level}">x</text:h>' for level in (1, 1, 2))
    table = odt_table(
        odt_cell("Kind") + odt_cell("May") + odt_cell("June"),
        odt_cell("Food", 'table:number-rows-spanned="2"') + odt_cell(5, 'table:number-columns-repeated="2"'),
        "<table:covered-table-cell/>" + odt_cell(6) + odt_cell(7),
    )
    parsed = read("a.odt", odt(headings + table, f"<text:outline-style>{levels}</text:outline-style>"))
    assert lines_of(parsed)[:3] == ["1 x", "2 x", "2.1 x"]
    assert parsed.tables[0].rows == [["Food", "5", "5"], ["Food", "6", "7"]]


@given(WORDS, st.integers(0, 5))
def test_odt_text_survives_any_wrapping(words, depth):
    spans = ("<text:span>" * depth + escape(word) + "</text:span>" * depth for word in words)
    assert read("a.odt", odt(f"<text:p>{'<text:s/>'.join(spans)}</text:p>")).pages == [" ".join(words)]


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (rb"\ansicpg1251 \'c4\'e0", "Да"),
        (rb"{\fonttbl{\f1\fcharset128 MS;}}\f1 \'83e\'83X\'83g", "テスト"),
        (rb"{\fonttbl{\f1\fcharset204 A;}}{\f1 \'c4}\'c4", "ДÄ"),
        (rb"\uc2 \u22865\'8c\'5f!", "契!"),
        (rb"a{\pict\bin3 }{}}b", "ab"),
        (rb"{\field{\*\fldinst HYPERLINK x}{\fldrslt link}}{\*\new thing}", "link"),
        (rb"a{\shp{\*\shpinst{\sp{\sn x}{\sv 1}}{\shptxt box\par}}{\shprslt box}}\par", "a\nbox"),
        (b"one\\\ntwo", "one\ntwo"),
    ],
)
def test_rtf_as_other_programs_write_it(body, text):
    assert read("a.rtf", rb"{\rtf1\ansi" + b" " + body + b"}").pages == [text]


def test_rtf_that_is_named_as_an_old_word_file():
    assert read("a.doc", rb"{\rtf1 Dear Ana}").pages == ["Dear Ana"]


@given(WORDS)
def test_rtf_gives_back_any_text(words):
    units = memoryview(" ".join(words).encode("utf-16")[2:]).cast("h")
    body = "".join(f"{{\\b\\u{unit}?}}" for unit in units)
    assert read("a.rtf", f"{{\\rtf1 {body}}}".encode()).pages == [" ".join(words)]


RTF_PIECES = r"{ } \par \cell \row \intbl \pard \footnote \header \page \* \u-1 \uc9 \bin2 \'e9 \' \f1 word"


@given(st.lists(st.sampled_from(RTF_PIECES.split()), max_size=25))
def test_any_rtf_is_read_or_refused_for_a_reason_of_its_own(pieces):
    with contextlib.suppress(UnreadableError):
        parsed = read_rtf(("{\\rtf1 " + " ".join(pieces) + "}").encode(), "a")
        assert "\\" not in "".join(parsed.pages)


@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [
        ("a.rtf", b"Dear Ana", "not really an RTF"),
        ("a.rtf", rb"{\rtf1 Dear {Ana", "cut short"),
        ("a.rtf", rb"{\rtf1\ansicpg77 a}", "code page 77"),
        ("a.rtf", rb"{\rtf1" + b"{" * 100_000, "nested more than 200 deep"),
        ("a.rtf", rb"{\rtf1" + rb"\cell" * 300 + b"}", "200 columns"),
        ("a.odt", b"Dear Ana", "not really"),
        ("a.odt", odt("<text:span>" * 5000 + "</text:span>" * 5000), "nested more than 200 deep"),
        ("a.odt", odt("", **{"META-INF/manifest.xml": "<a><encryption-data/></a>"}), "password"),
        ("a.odt", odt(odt_table(odt_cell(1, 'table:number-columns-repeated="999999999"'))), "200 columns"),
        ("a.odt", odt(odt_table(odt_cell(1, 'table:number-rows-spanned="999999999"'))), "cells in a table"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_says_why(name, data, reason):
    with pytest.raises(UnreadableError, match=reason):
        read(name, data)
