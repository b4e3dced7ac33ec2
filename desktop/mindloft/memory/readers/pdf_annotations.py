"""What people add to a PDF: the answers in its form fields, and notes."""

import ctypes
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from pypdfium2 import raw

from mindloft.memory.readers.jobs import check_count
from mindloft.memory.readers.layout import Box
from mindloft.memory.readers.pages import one_line
from mindloft.memory.readers.pdf_lines import Line, placed

_MOST_ON_A_PAGE = 2000
_NOT_NOTES = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP, raw.FPDF_ANNOT_WIDGET)
_TICKED = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_WRITTEN = (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_REACH = 20
"""How far a printed label may stand from its field, in heights of its own letters."""


@dataclass(frozen=True)
class Answer:
    box: Box
    name: str
    """What the form calls it, for when no label is printed beside it."""


@dataclass(frozen=True)
class Annotations:
    answers: list[Answer]
    notes: list[str]


def read_annotations(page: Any) -> Annotations:
    """Text that was typed onto the page counts as an answer. The document's forms must be initialised."""
    found = Annotations([], [])
    for annotation in _shown(page):
        kind, rectangle = raw.FPDFAnnot_GetSubtype(annotation), raw.FS_RECTF()
        raw.FPDFAnnot_GetRect(annotation, rectangle)
        box = placed(
            "", (rectangle.left, rectangle.bottom, rectangle.right, rectangle.top), page.get_rotation()
        )
        contents = _string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
        if kind == raw.FPDF_ANNOT_WIDGET and (value := _value(page.formenv, annotation)):
            found.answers.append(Answer(replace(box, text=value), _name(page.formenv, annotation)))
        elif kind == raw.FPDF_ANNOT_FREETEXT and contents:
            found.answers.append(Answer(replace(box, text=contents), "Note"))
        elif kind not in _NOT_NOTES and contents:
            found.notes.append(f"Note: {contents}")
    return found


def fill_in(lines: list[Line], answers: list[Answer]) -> list[Line]:
    """Each answer joins the line that it stands on. With none there, it gets a line with its field's name."""
    filled = [list(line) for line in lines]
    below: dict[int, list[Line]] = {}
    for answer in sorted(answers, key=lambda answer: (answer.box.top, answer.box.left)):
        box = answer.box
        distances = {
            number: _distance(box, line) for number, line in enumerate(lines) if _level(box, line[0])
        }
        nearest = min(distances, key=distances.__getitem__, default=None)
        if nearest is not None and distances[nearest] < _REACH * lines[nearest][0].height:
            line = filled[nearest]
            position = sum(word.left < box.left for word in line)
            line.insert(position, replace(box, top=line[0].top, bottom=line[0].bottom))
        else:
            above = {number: line[0].top for number, line in enumerate(lines) if line[0].top < box.top}
            named = replace(box, text=f"{answer.name}: {box.text}")
            below.setdefault(max(above, key=above.__getitem__, default=-1), []).append([named])
    ordered = below.get(-1, [])
    for number, line in enumerate(filled):
        ordered += [line, *below.get(number, [])]
    return ordered


def _level(field: Box, word: Box) -> bool:
    return field.top <= word.middle <= field.bottom or word.top <= field.middle <= word.bottom


def _distance(field: Box, line: Line) -> float:
    return min(max(word.left - field.right, field.left - word.right, 0) for word in line)


def _shown(page: Any) -> Iterator[Any]:
    count = raw.FPDFPage_GetAnnotCount(page)
    check_count(count, _MOST_ON_A_PAGE, "fields, links and notes on a page")
    for number in range(count):
        if annotation := raw.FPDFPage_GetAnnot(page, number):
            try:
                if not raw.FPDFAnnot_GetFlags(annotation) & raw.FPDF_ANNOT_FLAG_HIDDEN:
                    yield annotation
            finally:
                raw.FPDFPage_CloseAnnot(annotation)


def _value(form: Any, widget: Any) -> str:
    """Some programs leave a file's fields out of its form, where they still show."""
    kind = raw.FPDFAnnot_GetFormFieldType(form, widget) if form else -1
    if kind < 0:
        return _string(raw.FPDFAnnot_GetStringValue, widget, b"V")
    if kind in _TICKED:
        return "☒" if raw.FPDFAnnot_IsChecked(form, widget) else "☐"
    if (
        kind not in _WRITTEN
        or raw.FPDFAnnot_GetFormFieldFlags(form, widget) & raw.FPDF_FORMFLAG_TEXT_PASSWORD
    ):
        return ""
    options = range(raw.FPDFAnnot_GetOptionCount(form, widget))
    chosen = [option for option in options if raw.FPDFAnnot_IsOptionSelected(form, widget, option)]
    labels = [_string(raw.FPDFAnnot_GetOptionLabel, form, widget, option) for option in chosen]
    return ", ".join(labels) or _string(raw.FPDFAnnot_GetFormFieldValue, form, widget)


def _name(form: Any, widget: Any) -> str:
    return (
        _string(raw.FPDFAnnot_GetFormFieldAlternateName, form, widget)
        or _string(raw.FPDFAnnot_GetFormFieldName, form, widget)
        or _string(raw.FPDFAnnot_GetStringValue, widget, b"T")
    )


def _string(getter: Callable[..., int], *arguments: object) -> str:
    """PDFium is asked for the length, and then for the text."""
    size = getter(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return one_line(buffer.raw[:-2].decode("utf-16-le", "replace"))
