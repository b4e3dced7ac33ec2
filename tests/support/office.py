import io
import zipfile

import docx
import openpyxl

BUDGET = [["Item", "Count", "Price"], ["Rent", 1, 950], ["Gym", 2, 35], ["Bus pass", 3, 60]]


def write_workbook(path, rows=BUDGET):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(path)
    return path


def rows_of(path, sheet=0, *, formulas=False):
    book = openpyxl.load_workbook(path, data_only=not formulas)
    return [list(row) for row in book.worksheets[sheet].iter_rows(values_only=True)]


def parts_of(path):
    with zipfile.ZipFile(io.BytesIO(path.read_bytes())) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def write_document(path, *lines):
    document = docx.Document()
    for line in lines:
        document.add_paragraph(line)
    document.save(path)
    return path


def paragraphs_of(path):
    return [paragraph.text for paragraph in docx.Document(path).paragraphs]


def everything_in(folder):
    """By name: a file's bytes, or None for a folder."""
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() if path.is_file() else None
        for path in folder.rglob("*")
    }
