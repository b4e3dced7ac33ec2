"""No part of a Word file's text is left out in silence."""

import io
from types import SimpleNamespace

import docx
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml

from mindloft.memory.readers.worker import read

SPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
)


def run(text):
    return f"<w:r><w:t>{text}</w:t></w:r>"


def parsed(document, body=""):
    for block in list(parse_xml(f"<w:body {SPACES}>{body}</w:body>")):
        document.element.body.sectPr.addprevious(block)
    document.save(buffer := io.BytesIO())
    return read(buffer.getvalue(), "a.docx", SimpleNamespace(emit=lambda _: None))


def test_headers_footers_notes_and_comments():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Policy BK-55821"
    document.sections[0].footer.paragraphs[0].text = "Call 0151 555 0101"
    document.add_comment(document.add_paragraph().add_run("Pets are allowed."), "Not snakes.")
    note = f'<w:footnote w:id="2"><w:p>{run("Until June.")}</w:p></w:footnote>'
    notes = f"<w:footnotes {SPACES}>{note}</w:footnotes>".encode()
    part = Part(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, notes, document.part.package)
    document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
    (page,) = parsed(
        document, f'<w:p>{run("Rent is 900.")}<w:r><w:footnoteReference w:id="2"/></w:r></w:p>'
    ).pages
    assert list(filter(None, page.splitlines())) == [
        "Policy BK-55821",
        "Pets are allowed.",
        "Comment: Not snakes.",
        "Rent is 900.",
        "Footnote: Until June.",
        "Call 0151 555 0101",
    ]


def test_content_controls_are_read_and_a_text_box_only_once():
    box = f"<w:txbxContent><w:p>{run('No smoking.')}</w:p></w:txbxContent>"
    body = (
        f"<w:sdt><w:sdtContent><w:p>{run('The deposit is 1,450.')}</w:p></w:sdtContent></w:sdt>"
        f"<w:p><w:r><mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
        "</mc:AlternateContent></w:r></w:p>"
    )
    assert parsed(docx.Document(), body).pages == ["The deposit is 1,450.\n\nNo smoking."]


def test_tracked_changes_in_a_table_count_as_accepted():
    def row(*cells, settings=""):
        return f"<w:tr>{settings}{''.join(f'<w:tc><w:p>{cell}</w:p></w:tc>' for cell in cells)}</w:tr>"

    changed = f"<w:del><w:r><w:delText>80</w:delText></w:r></w:del><w:ins>{run(95)}</w:ins>"
    rows = (
        row(run("Service"), run("Fee"))
        + row(run("Cleaning"), run(60))
        + row(run("Windows"), run(10), settings="<w:trPr><w:del/></w:trPr>")
        + row(run("Gardening"), changed)
    )
    (table,) = parsed(docx.Document(), f"<w:tbl>{rows}</w:tbl>").tables
    assert table.rows == [["Cleaning", "60"], ["Gardening", "95"]]
