import contextlib
import io
import zipfile
from datetime import datetime
from email.message import EmailMessage

import docx
import openpyxl
import pptx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindloft.memory.readers import jobs
from mindloft.memory.readers.jobs import UnreadableError
from mindloft.memory.readers.pdf import render_page
from tests.support.helpers import write_pdf
from tests.support.reading import read


def saved(document):
    document.save(buffer := io.BytesIO())
    return buffer.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", [",", ";", "\t", "|"])
def test_a_csv_reads_the_same_however_it_was_saved(encoding, separator):
    text = "Customers, March\r\n\r\nName;City\r\nMüller;Köln\r\nZoë;Porto\r\n".replace(
        ";", separator
    ).replace(", ", " ")
    assert read("a.csv", text.encode(encoding)).tables[0].rows == [["Müller", "Köln"], ["Zoë", "Porto"]]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1251", "Договор аренды заканчивается в марте. Арендная плата составляет девятьсот евро в месяц."),
        ("cp1251", "Договір оренди закінчується в березні. Її ціна становить дев’ятсот євро на місяць."),
        ("cp1251", "Уговор о закупу истиче у марту. Кирија је деветсто евра месечно и плаћа се унапред."),
        ("shift_jis", "賃貸契約は三月に終わります。家賃は月に九万円です。"),
    ],
)
def test_text_in_an_older_encoding_of_another_script(encoding, text):
    assert read("a.txt", text.encode(encoding)).pages == [text]


def test_a_note_keeps_each_of_its_properties_on_a_line():
    front_matter = "--- \ntitle: What was agreed with the landlord on the stairs\ndue: 2027-03-31\n---\n"
    wrapped = "He will mend the boiler before the winter, and he\nwill pay for it."
    assert read("a.md", (front_matter + wrapped).encode()).pages == [
        front_matter + wrapped.replace("\n", " ")
    ]


def test_characters_that_could_not_be_decoded_are_counted():
    page = b'<meta charset="utf-8"><p>' + b"The rent is due on the first. " * 5 + b"It is \xa3900."
    assert read("a.html", page).left_out == ["1 unreadable character"]


def test_word_with_pages_and_tables():
    document = docx.Document()
    document.add_paragraph("First page.")
    document.add_page_break()
    for cell, text in zip(document.add_table(2, 2)._cells, ["Tenant", "Ana", "Rent", "900"], strict=True):
        cell.text = text
    assert read("a.docx", saved(document)).pages == ["First page.", "Tenant: Ana\nRent: 900"]


def test_excel_with_a_title_dates_and_currency():
    book = openpyxl.Workbook()
    for row in (
        ["Costs"],
        [],
        ["Day", "Amount"],
        [datetime(2026, 3, 1), 1.234],
        [datetime(2026, 3, 2), -5],
        ["Total", -3.766],
    ):
        book.active.append(row)
    book.active["B4"].number_format = "[$€-407]#,##0.00"
    (table,) = read("a.xlsx", saved(book)).tables
    assert (table.rows, table.columns[1].unit) == ([["2026-03-01", "1.2340"], ["2026-03-02", "-5"]], "€")


def test_slides_with_notes():
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[0])
    slide.shapes.title.text, slide.notes_slide.notes_text_frame.text = "Plan", "Say hello"
    assert read("a.pptx", saved(deck)).pages[0].split() == ["Plan", "Say", "hello"]


def test_email_with_html_and_attachments():
    message = EmailMessage()
    message["Subject"] = "Köln"
    message.set_content("<p>One <b>two</b></p><script>evil()</script><p>Three</p>", subtype="html")
    message.add_attachment("a,b\n1,2\n", filename="data.csv")
    message.add_attachment(b"\x89PNG\0\0\0\0", "image", "png", filename="logo.png")
    parsed = read("a.eml", message.as_bytes())
    assert parsed.pages[0] == "Subject: Köln\nOne two\nThree\nAttached: data.csv\nAttached: logo.png"
    assert parsed.left_out == ["the picture logo.png"]
    assert (parsed.tables[0].page, parsed.tables[0].rows) == (2, [["1", "2"]])


def test_columns_stored_line_by_line_are_read_one_after_the_other(tmp_path):
    lines = [
        (x, 760 - 16 * n, f"{side} column has its line number {n}.")
        for n in range(6)
        for x, side in ((50, "Left"), (320, "Right"))
    ]
    path = write_pdf(
        tmp_path / "a.pdf", [(150, 800, "A title that runs across both of the two columns"), *lines]
    )
    (page,) = read("a.pdf", path.read_bytes()).pages
    assert [word for word in page.split() if word in ("title", "Left", "Right")] == [
        "title",
        *["Left"] * 6,
        *["Right"] * 6,
    ]


def test_a_locked_pdf_needs_its_password(tmp_path):
    data = write_pdf(tmp_path / "a.pdf", ["The vault holds marmalade."], encrypt="sesame").read_bytes()
    for password, message in (("", "locked with a password$"), ("wrong", "that is not it")):
        with pytest.raises(UnreadableError, match=message):
            read("a.pdf", data, password)
    assert read("a.pdf", data, "sesame").pages == ["The vault holds marmalade."]


def test_a_quote_is_marked_where_it_stands_on_the_page(tmp_path):
    path = write_pdf(
        tmp_path / "a.pdf",
        [(60, 800, "Top."), (60, 116, "The lease ends on the last"), (60, 100, "day of March.")],
    )
    assert (
        0.8 < render_page(jobs.Render(str(path), 1, "The lease ends on the last day of March.")).mark_at < 0.9
    )
    assert render_page(jobs.Render(str(path), 1, "Not there")) is None


@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [
        ("a.txt", b"", "empty"),
        ("a.txt", b" \n", "no text"),
        ("a.bin", bytes(range(256)) * 4, "not text"),
        ("a.docx", b"plain words", "not really a DOCX"),
        ("a.xlsx", bytes.fromhex("d0cf11e0") + b"x", "password"),
        ("a.doc", b"x", "save it as"),
        ("id_rsa", b"x", "key"),
        ("notes.txt", b"-----BEGIN RSA PRIVATE KEY-----", "private key"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_says_why(name, data, reason):
    with pytest.raises(UnreadableError, match=reason):
        read(name, data)


def test_limits_on_unpacked_size_and_pages(tmp_path, monkeypatch):
    monkeypatch.setattr(jobs, "MOST_UNPACKED_BYTES", 1000)
    monkeypatch.setattr("mindloft.memory.readers.pdf.MOST_PAGES", 2)
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("big", b"0" * 2000)
    for name, data in (
        ("a.epub", buffer.getvalue()),
        ("a.pdf", write_pdf(tmp_path / "a.pdf", "a", "b", "c").read_bytes()),
    ):
        with pytest.raises(UnreadableError, match="which is the limit"):
            read(name, data)


@given(
    st.sampled_from([".csv", ".txt", ".html", ".eml", ".pdf", ".epub", ".odt", ".rtf", ".mbox"]),
    st.binary(max_size=60) | st.text('a,;"\n<>/1', max_size=60).map(str.encode),
)
def test_any_bytes_are_read_or_refused(suffix, data):
    with contextlib.suppress(UnreadableError):
        assert all("\0" not in page for page in read(f"a{suffix}", data).pages)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("multicolumn.pdf", "Ut purus elit, vestibulum ut, placerat ac, adipiscing vitae, felis."),
        ("winter-sports.epub", "Winter Sports in Switzerland"),
        ("test_wikipedia.html", "Microsoft Corporation"),
        ("stanley-cups.xlsx", "Team: Maple Leafs; Location: TOR; Stanley Cups: 13"),
        ("fake-email-attachment.eml", "Hey this is a fake attachment!"),
    ],
)
def test_real_files(shared_data, name, expected):
    assert expected in "\n".join(read(name, (shared_data / "documents" / name).read_bytes()).pages)
