"""A model says what kind of work on files a request is, and then writes it from that kind's own opening."""

import asyncio
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

from mindloft.core.calls import Invocation
from mindloft.core.events import Progress, Step
from mindloft.desk.creating import read_table
from mindloft.desk.desk import Desk
from mindloft.desk.job import Job
from mindloft.desk.kinds import kind_of
from mindloft.desk.word import Document, text_of
from mindloft.desk.writing import blanks_in
from mindloft.foundation.scheduler import RehearsalOverError
from mindloft.memory.readers.formats import RICH, is_sheet
from mindloft.memory.words import content_words
from mindloft.workspace.clerk import menus
from mindloft.workspace.clerk.checks import objections
from mindloft.workspace.clerk.completing import completed
from mindloft.workspace.clerk.menus import Menu
from mindloft.workspace.clerk.organiser import Organiser
from mindloft.workspace.clerk.questions import Questions, Work
from mindloft.workspace.clerk.views import (
    Listing,
    columns_of,
    document_view,
    likeliest_sheet,
    table_view,
)
from mindloft.workspace.plans.mentions import Mentions, file_names, is_same
from mindloft.workspace.situation import Situation

READ_EVERY_FILE, ASK_TABLE = "read_every_file", "ask_table"
_MOST_BLANKS, _SEARCHED = 24, 50_000
_FORMAT = re.compile(r"\b(pdf|docx|xlsx|excel)\b", re.IGNORECASE)
_MEDIA = ("Pictures", "Videos", "Audio")


def is_plain(name: str) -> bool:
    return PurePath(name).suffix.lower() not in RICH and kind_of(PurePath(name)) not in _MEDIA


def _is_on_plain_files(request: str, files: Sequence[str]) -> bool:
    """Work on text files that are named is the planner's and the chat's, and needs no model to tell."""
    named = file_names(request)
    if not all(map(is_plain, named)) or _FORMAT.search(request):
        return False
    names_one_here = any(is_same(name, file) for name in named for file in files)
    return names_one_here or (bool(named) and all(map(is_plain, files)))


@dataclass(frozen=True)
class Clerk:
    desk: Desk
    situation: Situation

    async def has_more_than_text(self) -> bool:
        listing = await asyncio.to_thread(Listing.of, "", self.desk.places, self.situation.context)
        return not all(map(is_plain, listing.paths))

    async def knows_a_file_in(self, text: str) -> bool:
        """Whether it has a word from the name of a workbook or a Word document."""
        listing = await asyncio.to_thread(Listing.of, text, self.desk.places, self.situation.context)
        names = " ".join(PurePath(name).stem.replace("_", " ") for name in listing.editable)
        return any(map(str.isalpha, content_words(names) & content_words(text)))

    async def take(self, request: str, hint: str = "", earlier: str = "") -> Work:
        """``hint`` is what was wrong with the last try, and ``earlier`` the file that was last changed."""
        situation, context = self.situation, self.situation.context
        if not context.folders or "files" in context.tools_off:
            return Work()
        if situation.is_draft:  # No file is opened for a message that may never be sent.
            raise RehearsalOverError
        listing = await asyncio.to_thread(Listing.of, f"{request} {earlier}", self.desk.places, context)
        if _is_on_plain_files(request, list(listing.paths)):
            return Work()
        started = time.perf_counter()
        situation.turn.emit(Progress("Looking at the files"))
        async with self.desk.job(context) as job:
            questions = Questions(situation, self.desk.scheduler, request)
            work = await _Sitting(questions, job, listing, hint, earlier).work()
        names = ", ".join(call.tool for call in work.calls)
        situation.turn.emit(Step("chose", names or "no work on files", time.perf_counter() - started))
        situation.read_outside |= bool(work.calls and listing.paths)
        return work


@dataclass(frozen=True)
class _Sitting:
    """One try at one request."""

    questions: Questions
    job: Job
    listing: Listing
    hint: str
    earlier: str

    @property
    def request(self) -> str:
        return self.questions.request

    async def work(self) -> Work:
        tables = [name for name in self.listing.names if is_sheet(name)]
        seen = self.listing.text(await columns_of(self.job, self.listing, tables))
        kind = await self._kind(seen, self.listing.editable, tables)
        if kind.tool == "edit" and await self._is_beside_the_point(str(kind.arguments.get("path"))):
            kind = await self._kind(seen, list(filter(self._is_spoken_of, self.listing.editable)), tables)
        name = str(kind.arguments.get("path", ""))
        is_there = name in self.listing.editable
        if kind.tool == "create_file" and not is_there and await self._is_a_merge(name):
            kind = Invocation("organise", {})
        match "edit" if kind.tool == "create_file" and is_there else kind.tool:
            case "organise":
                return await Organiser(self.questions, self.listing, self.hint).work()
            case "edit":
                return await (self._edit_workbook(name) if is_sheet(name) else self._edit_document(name))
            case "report":
                sheet = await read_table(await asyncio.to_thread(self.job.stage.file, name), self.job)
                seen = table_view(name, sheet, self.request)
                return await self._checked("report", [menus.report(sheet.names)], seen, {"path": name})
            case "create_file" | "convert_file":
                return Work([kind], objections(self.request, [kind], seen))
            case "read_every_file":
                return Work([Invocation(READ_EVERY_FILE, {"request": self.request, **self._folder()})])
            case "question" if is_sheet(name) and not self.hint:
                return Work([Invocation(ASK_TABLE, {"path": name, "question": self.request})])
        return Work(asks_about=name)

    async def _kind(self, seen: str, editable: Sequence[str], tables: Sequence[str]) -> Invocation:
        seen += f"\nJust changed: {self.earlier}" if self.earlier else ""
        chosen = await self.questions.calls("kind", menus.kinds(self.listing.names, editable, tables), seen)
        return chosen[0] if chosen else Invocation("other", {})

    async def _is_a_merge(self, name: str) -> bool:
        """A model that is asked for a file made of others is apt to make its contents up."""
        alike = [other for other in self.listing.names if PurePath(other).suffix == PurePath(name).suffix]
        return len(alike) > 1 and await self.questions.is_so("Are files that exist to be joined into one?")

    def _is_spoken_of(self, text: str) -> bool:
        said = content_words(f"{self.request} {self.earlier}")
        return bool(said & content_words(re.sub(r"[\d_]", " ", text.rpartition(".")[0])))

    async def _is_beside_the_point(self, name: str) -> bool:
        """Whether the request has words from other files' names and none from this one's name or text."""
        if self._is_spoken_of(name) or not any(map(self._is_spoken_of, self.listing.names)):
            return False
        pages = await self.job.contents.pages(await asyncio.to_thread(self.job.stage.file, name))
        return not self._is_spoken_of(" ".join(pages)[:_SEARCHED] + ".")

    def _folder(self) -> dict[str, str]:
        """The one subfolder whose name the request spells, if there is just one."""
        named = [
            folder for folder in self.listing.folders if Mentions(self.request).spells(PurePath(folder).name)
        ]
        return {"folder": named[0]} if len(named) == 1 else {}

    async def _edit_workbook(self, name: str) -> Work:
        title, sheet = await likeliest_sheet(self.job, name, self.request)
        tries = [menus.workbook(sheet.names), menus.workbook(sheet.names, Mentions(self.request))]
        return await self._checked(
            "workbook", tries, table_view(name, sheet, self.request), {"path": name} | title
        )

    async def _edit_document(self, name: str) -> Work:
        def look() -> tuple[Menu, str]:
            stage = self.job.stage
            document = Document(name, stage.read(stage.file(name)))
            seen = document_view(name, list(map(text_of, document.paragraphs())), self.request)
            return menus.document(blanks_in(document)[:_MOST_BLANKS]), seen

        menu, seen = await asyncio.to_thread(look)
        return await self._checked("document", [menu], seen, {"path": name})

    async def _checked(self, entry: str, tries: Sequence[Menu], seen: str, given: dict[str, str]) -> Work:
        """What is objected to is written once more, from the last menu. Code adds what is ``given``."""
        hint = self.hint
        for menu in (tries[0], tries[-1]):
            calls = await self.questions.calls(entry, menu, seen, hint)
            if not (doubts := objections(self.request, calls, f"{seen}\n{self.listing.text({})}")):
                break
            hint = " ".join(doubts)
        if any(call.tool == "save_as" for call in calls) and not await self._wants_a_copy():
            calls = [call for call in calls if call.tool != "save_as"]
        return Work(completed(calls, given), doubts)

    async def _wants_a_copy(self) -> bool:
        """Having written its edits, a small model is apt to go on and save them under a new name."""
        if any(
            not any(is_same(name, file) for file in self.listing.paths) for name in file_names(self.request)
        ):
            return True
        return not (await self.questions.complete("copying", menus.WHICH_FILE, self.request)).endswith(
            "same file"
        )
