"""The tools that edit a Word document, and the one that replaces words in a workbook too."""

import asyncio
import re
from collections.abc import Callable, Mapping
from typing import Annotated

from msgspec import Meta

from mindloft.core.declaring import Parameters, about
from mindloft.core.errors import ToolError
from mindloft.core.text import plural, shorten
from mindloft.desk.job import Job, Staged
from mindloft.desk.losses import save_edit
from mindloft.desk.sheets.editing import EDITABLE, Editing
from mindloft.desk.sheets.tools import replace_in_sheet
from mindloft.desk.word import Document, text_of

BLANK = re.compile(
    r"\{\{[^{}\n]{1,40}\}\}|\{[^{}\n]{1,40}\}"
    r"|\[[^\[\]\n\d][^\[\]\n]{0,40}\]|<<[^<>\n]{1,40}>>|«[^«» \n]{1,40}»"
)
"""The ways in which templates mark what is to be filled in."""
Words = Annotated[str, Meta(pattern=r"\S")]


class AddParagraph(Parameters):
    """Add text to a Word document."""

    path: str
    text: Words
    after: Annotated[str, about("start, end, or a paragraph's number or some of its words")] = "end"


class AddHeading(AddParagraph):
    """Add a heading to a Word document."""


class DeleteParagraph(Parameters):
    """Delete a paragraph of a Word document."""

    path: str
    which: Annotated[Words, about("first, last, its number or some of its words")]


class Replace(Parameters):
    """Replace words wherever they stand in a Word document or a workbook."""

    path: str
    old: Words
    new: str


class FillTemplate(Parameters):
    """Make a copy of a Word document with its blanks, such as [NAME], filled in."""

    path: str
    to: str
    values: dict[str, str]


def _whole(words: str) -> re.Pattern[str]:
    """So that "Ann" is not found in "Annual". Any kind of space or quotation mark stands for another."""
    pattern = re.sub("['’]", "['’]", r"\s+".join(map(re.escape, words.split())))
    start = r"(?<!\w)" if re.match(r"[A-Za-z0-9À-ž]", words.strip()) else ""
    end = r"(?!\w)" if re.search(r"[A-Za-z0-9À-ž]$", words.strip()) else ""
    return re.compile(f"{start}{pattern}{end}", re.IGNORECASE)


async def _edit(job: Job, name: str, change: Callable[[Document], str]) -> None:
    def edit() -> None:
        path = job.stage.file(name)
        if path.suffix.lower() != ".docx":
            raise ToolError(f"Only DOCX documents are edited in this way. Convert {path.name} to one first.")
        before = job.stage.read(path)
        document = Document(path.name, before)
        done = change(document)
        save_edit(job.stage, path, before, document.package.save(), done)

    await asyncio.to_thread(edit)


async def _add(given: AddParagraph, job: Job) -> None:
    def add(document: Document) -> str:
        document.add(given.text, given.after, as_heading=isinstance(given, AddHeading))
        return f"added “{shorten(given.text, 60)}”"

    await _edit(job, given.path, add)


async def _delete(given: DeleteParagraph, job: Job) -> None:
    def delete(document: Document) -> str:
        paragraph = document.paragraph(given.which)
        done = f"deleted the paragraph “{shorten(text_of(paragraph), 60)}”"
        document.delete(paragraph)
        return done

    await _edit(job, given.path, delete)


async def _replace(given: Replace, job: Job) -> None:
    old, path = _whole(given.old), await asyncio.to_thread(job.stage.file, given.path)

    def told(count: int) -> str:
        if not count:
            raise ToolError(f"“{shorten(given.old, 60)}” does not stand in {path.name}.")
        return f"replaced “{shorten(given.old, 60)}” with “{shorten(given.new, 60)}” {plural(count, 'time')}"

    if path.suffix.lower() in EDITABLE:
        editing = await Editing.open(job, given.path)
        grids = await editing.grids_in_view()

        def in_every_sheet() -> int:
            book, count = editing.worksheet.book, 0
            for title, grid in zip(book.in_view, grids, strict=True):
                own = Editing(job, path, editing.before, book.sheet(title), grid)
                count += replace_in_sheet(own, old, given.new)
            return count

        await editing.save(told(await asyncio.to_thread(in_every_sheet)))
    else:
        await _edit(job, given.path, lambda document: told(document.replace(old, lambda _: given.new)))


def blanks_in(document: Document) -> list[str]:
    return list(
        dict.fromkeys(blank for part in document.everywhere() for blank in BLANK.findall(text_of(part)))
    )


def _filled(document: Document, values: Mapping[str, str]) -> str:
    def bare(name: str) -> str:
        return name.strip("{}[]<>«» ").casefold()

    blanks, given = blanks_in(document), {bare(name): value for name, value in values.items()}
    if unknown := given.keys() - set(map(bare, blanks)):
        raise ToolError(f"There is no blank “{min(unknown)}”. The blanks are: {', '.join(blanks) or 'none'}.")
    left = [blank for blank in blanks if not given.get(bare(blank))]
    filled = [blank for blank in blanks if blank not in left]
    if filled:
        document.replace(re.compile("|".join(map(re.escape, filled))), lambda blank: given[bare(blank)])
    return f"filled in {plural(len(filled), 'blank')}" + (f", and left {', '.join(left)}," if left else "")


async def _fill(given: FillTemplate, job: Job) -> None:
    stage = job.stage
    name = given.to if given.to.lower().endswith(".docx") else f"{given.to}.docx"
    await asyncio.to_thread(lambda: stage.copy(stage.file(given.path), stage.locate(name)))
    await _edit(job, name, lambda document: _filled(document, given.values))


TOOLS = [
    Staged("add_paragraph", AddParagraph, _add),
    Staged("add_heading", AddHeading, _add),
    Staged("delete_paragraph", DeleteParagraph, _delete),
    Staged("replace_in_file", Replace, _replace),
    Staged("fill_template", FillTemplate, _fill),
]
