import io

import numpy as np
import pypdfium2
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageFont
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from mindloft.memory.documents.amounts import find_amount
from tests.support.reading import lines_of, read, read_sample

FEES = [["Service", "Unit", "Fee"], ["Cleaning", "visit", "60"], ["Gardening", "hour", "1,095"]]
FEE_LINES = ["Service: Cleaning; Unit: visit; Fee: 60", "Service: Gardening; Unit: hour; Fee: 1,095"]


@pytest.fixture
def canvas():
    return Canvas(io.BytesIO())


def parsed(canvas):
    canvas.showPage()
    return read("a.pdf", canvas.getpdfdata())


def cells(rows, step=18):
    return [(60 + 130 * x, 500 - step * y, text) for y, row in enumerate(rows) for x, text in enumerate(row)]


def drawn(canvas, pieces):
    for piece in pieces:
        canvas.drawString(*piece)
    return parsed(canvas)


def test_a_filled_form_has_each_answer_beside_its_label():
    assert lines_of(read_sample("filled-form.pdf"))[1:] == [
        "Claimant: Imogen Tarrow",
        "Policy number: BK-55821",
    ]


def test_ticks_choices_unlabelled_fields_and_notes(canvas):
    form = canvas.acroForm
    for x, label in ((60, "Yes"), (120, "No")):
        form.checkbox(name=label, checked=label == "No", x=x, y=698, size=12)
        canvas.drawString(x + 16, 700, label)
    canvas.drawString(60, 650, "Pet:")
    form.choice(name="pet", value="d", options=[("Cat", "c"), ("Dog", "d")], x=90, y=645, height=18)
    form.textfield(name="f1", tooltip="Town", value="Köln", x=60, y=600, height=18)
    form.textfield(name="pin", value="1234", fieldFlags="password", x=60, y=550, height=18)
    canvas.textAnnotation("Ask about snakes.", Rect=(300, 700, 320, 720))
    assert lines_of(parsed(canvas)) == ["☐ Yes ☒ No", "Pet: Dog", "Town: Köln", "Note: Ask about snakes."]


def test_a_table_and_a_comment_as_libreoffice_prints_them():
    lines = lines_of(read_sample("lease.pdf"))
    assert "Service: Cleaning of the stairs and the hall; Unit: visit; Fee: 60" in lines
    assert lines.count("Note: Not snakes.") == 1


@pytest.mark.parametrize("by_column", [False, True])
def test_a_table_is_read_by_rows_however_it_is_stored(canvas, by_column):
    pieces = sorted(cells(FEES), key=lambda piece: piece[0]) if by_column else cells(FEES)
    assert lines_of(drawn(canvas, [(60, 520, "Fees"), *pieces, (60, 446, "Signed")])) == [
        "Fees",
        *FEE_LINES,
        "Signed",
    ]


def test_a_table_on_a_turned_page(canvas):
    canvas.setPageRotation(90)
    canvas.translate(595, 0)
    canvas.rotate(90)
    assert lines_of(drawn(canvas, cells(FEES))) == FEE_LINES


def test_figures_set_right_stay_under_their_name(canvas):
    for x, y, text in cells(FEES):
        if text[0].isdigit():
            canvas.drawRightString(x + 100, y, text)
        else:
            canvas.drawString(x, y, text)
    assert lines_of(parsed(canvas)) == FEE_LINES


def test_a_list_is_not_a_table(canvas):
    rows = [["1.", "Pay rent"], ["2.", "Mend roof"], ["3.", "Go home"]]
    assert lines_of(drawn(canvas, cells(rows))) == [" ".join(row) for row in rows]


def test_a_statement_and_an_invoice_are_still_computed():
    rows = [["Date", "Payee", "Sum"], *([f"2026-03-0{day}", "Tesco", f"-{day}.50"] for day in (1, 2, 3))]
    (table,) = drawn(Canvas(io.BytesIO()), cells(rows)).tables
    assert [row[2] for row in table.rows] == ["-1.50", "-2.50", "-3.50"]
    rows = [["Item", "Count", "Total"], ["Tea", "2", "£4.00"], ["Jam", "1", "£3.00"], ["", "Total", "£7.00"]]
    assert find_amount(drawn(Canvas(io.BytesIO()), cells(rows)).pages).value == 7


@given(st.dictionaries(st.tuples(st.integers(0, 3), st.integers(0, 7)), st.booleans(), min_size=1))
def test_no_word_is_lost_wherever_it_stands(places):
    pieces = [
        (60 + 110 * x, 700 - 15 * y, f"9{x}{y}" if is_figure else f"Word{x}{y}x")
        for (x, y), is_figure in places.items()
    ]
    (page,) = drawn(Canvas(io.BytesIO()), pieces).pages
    assert [text for _, _, text in pieces if text not in page] == []


@pytest.mark.slow
def test_a_scan_with_a_stamp_is_read_and_the_stamp_only_once():
    (page,) = read_sample("scan-with-stamp.pdf").pages
    assert "The warranty ends on 14 June 2029." in page
    assert page.count("Signed envelope") == 1


@pytest.mark.slow
def test_a_page_whose_letters_are_outlines(canvas):
    import cv2

    ink = ImageFont.load_default(60).getmask("The boiler was serviced in May")
    pixels = np.pad(np.array(ink, np.uint8).reshape(ink.size[::-1]) // 128, 2)
    outlines = canvas.beginPath()
    for contour in cv2.findContours(pixels, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        first, *rest = [(60 + x / 3, 700 - y / 3) for ((x, y),) in contour.tolist()]
        outlines.moveTo(*first)
        for point in rest:
            outlines.lineTo(*point)
        outlines.close()
    canvas.drawPath(outlines, stroke=0, fill=1)
    assert parsed(canvas).pages == ["The boiler was serviced in May"]


def test_pictures_and_embedded_files_are_named_as_left_out(canvas):
    canvas.drawString(60, 780, "The roof as it was on the day of the survey.")
    canvas.drawImage(ImageReader(Image.new("RGB", (8, 8))), 60, 400, 200, 200)
    canvas.showPage()
    document = pypdfium2.PdfDocument(canvas.getpdfdata())
    document.new_attachment("costs.csv").set_data(b"a,b")
    document.save(saved := io.BytesIO())
    assert read("a.pdf", saved.getvalue()).left_out == ["pictures on page 1", "1 embedded file"]
