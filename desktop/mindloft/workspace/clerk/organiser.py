"""Jobs on whole files. Asked for everything at once, a small model drops a part, so each has its question."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from mindloft.core.calls import Invocation
from mindloft.core.errors import ToolError
from mindloft.desk.finding import LIKE
from mindloft.desk.kinds import KINDS
from mindloft.memory.words import content_words, stems
from mindloft.workspace.clerk import job_menus
from mindloft.workspace.clerk.checks import objections
from mindloft.workspace.clerk.job_menus import EVERY_FILE
from mindloft.workspace.clerk.questions import Questions, Work
from mindloft.workspace.clerk.views import Listing

_BY_AGE = ("move", "copy", "delete")
_TYPES = {
    "word files": ["*.docx", "*.doc"],
    "excel files": ["*.xlsx", "*.xlsm", "*.xls"],
    "all documents": ["kind:documents", "kind:pdfs"],
    "everything": [EVERY_FILE],
    **{kind.lower(): [f"kind:{kind.lower()}"] for kind in KINDS if kind != "Documents"},
}
_A_FOLDER, _A_SUBJECT, _SOME = "a folder", "a subject", "some files"


@dataclass(frozen=True)
class Organiser:
    questions: Questions
    listing: Listing
    hint: str

    async def work(self) -> Work:
        request = self.questions.request
        said = await self.questions.complete("job", job_menus.JOBS, request)
        jobs = said.rpartition(": ")[2].split(", ") if re.fullmatch(job_menus.JOBS, said) else []
        spared = await self._spared() if set(jobs) - {"merge"} else []
        calls = [call for job in dict.fromkeys(jobs) for call in await self._calls(job, spared)]
        return Work(calls, objections(request, calls, self.listing.text({})))

    async def _calls(self, job: str, spared: Sequence[str]) -> list[Invocation]:
        written = await self._written(job)
        age = await self._age() if job in _BY_AGE else []
        targets = {str(call.arguments.get("to")).casefold() for call in written}
        spared = [words for words in spared if words.casefold() not in targets]
        exceptions = [f"not:{term}" for words in spared for term in await self._exception(words)]
        calls = []
        for call in written:
            phrases = _phrases(call, spared)
            if job == "delete":
                phrases = [words for words in phrases if await self._is_to_go(words)]
            terms = await self._selection(call, phrases)
            if job == "delete" and not age and (EVERY_FILE in terms or not terms):
                raise ToolError("Say which files are to be deleted.")
            if terms:
                calls.append(_completed(call, [*terms, *age, *exceptions]))
        return [call for position, call in enumerate(calls) if call not in calls[:position]]

    async def _selection(self, call: Invocation, phrases: Sequence[str]) -> list[str]:
        if call.tool == "merge_files" and len(phrases) > 1:  # Its parts are then being listed.
            return [f"{LIKE}{words}" for words in phrases if words != EVERY_FILE]
        may_narrow = call.tool in ("move_file", "copy_file") and len(phrases) == 1
        return [term for words in phrases for term in await self._terms(words, may_narrow=may_narrow)]

    async def _written(self, job: str) -> list[Invocation]:
        seen = self.listing.text({}) if job == "replace" else ""
        menu = job_menus.organising(job, self.questions.request)
        written = await self.questions.calls(job, menu, seen, self.hint)
        if job == "rename" and len(written) == 1:
            return [await self._with_example(written[0])]
        return [await self._with_a_meant_folder(call) for call in written] if job == "duplicates" else written

    async def _with_example(self, call: Invocation) -> Invocation:
        """A figure in the request may be part of an example. The tool ignores one that fits no file."""
        request = self.questions.request
        is_by_field = "<" in str(call.arguments.get("pattern"))
        if call.arguments.get("example") or not is_by_field or not any(map(str.isdecimal, request)):
            return call
        again = await self.questions.calls("rename", job_menus.naming_an_example(request))
        taken = ("example", "path") if call.arguments.get("path") == [EVERY_FILE] else ("example",)
        return Invocation(call.tool, call.arguments | {key: again[0].arguments[key] for key in taken})

    async def _with_a_meant_folder(self, call: Invocation) -> Invocation:
        """Offered a folder for the copies, a small model is apt to take any word of the request for one."""
        to = call.arguments.get("to")
        if not to or await self.questions.is_so(f"Are files to be moved into a folder called “{to}”?"):
            return call
        return Invocation(call.tool, {"path": call.arguments.get("path")})

    async def _spared(self) -> list[str]:
        """The words for the files that are to stay as they are."""
        said = await self.questions.calls("except", job_menus.exceptions(self.questions.request))
        return [str(words) for call in said for words in call.arguments.get("path", ())]

    async def _exception(self, words: str) -> list[str]:
        """Whatever the job does not take stays anyway, so “the rest” needs no term."""
        return [term for term in await self._terms(words) if term != EVERY_FILE]

    async def _age(self) -> list[str]:
        if not await self.questions.is_so("Are the files picked by how old they are?"):
            return []
        request = self.questions.request
        pattern = job_menus.ages(request)
        said = await self.questions.complete("age", pattern, f"Today: {date.today()}\nRequest: {request}")
        is_given = said != job_menus.ANY_AGE and re.fullmatch(pattern, said)
        return [said.rpartition('": ')[2].replace(" ", ":", 1)] if is_given else []

    async def _is_to_go(self, words: str) -> bool:
        return words == EVERY_FILE or await self.questions.is_so(f"Is “{words}” to be deleted?")

    async def _terms(self, words: str, *, may_narrow: bool = False) -> list[str]:
        """In a selection's notation, where a subject narrows all the other terms."""
        if words == EVERY_FILE:
            return [EVERY_FILE]
        if kind := next((kind for kind in KINDS if stems(kind) == stems(words) != ["document"]), ""):
            return [f"kind:{kind.lower()}"]
        is_a_code = words.isupper() or not words.replace(" ", "").isalpha()
        if is_a_code and any(words in name for name in self.listing.names):
            return [f"{LIKE}{words}"]
        answers = "|".join([*_TYPES, _A_FOLDER, _A_SUBJECT, _SOME])
        meaning = await self.questions.complete("type", answers, words)
        if meaning == _A_FOLDER and (folders := self._folders_like(words)):
            return folders
        if meaning == _A_SUBJECT and may_narrow:
            return [f"about:{words}"]
        return _TYPES.get(meaning, [f"{LIKE}{words}"])

    def _folders_like(self, words: str) -> list[str]:
        shared = {name: len(content_words(name) & content_words(words)) for name in self.listing.folders}
        return [name for name, count in shared.items() if count == max(1, *shared.values())]


def _phrases(call: Invocation, spared: Sequence[str]) -> list[str]:
    """Topics name folders, and not the files that are to be sorted into them."""
    given = call.arguments.get("path") or [EVERY_FILE]
    topics = [stems(topic) for topic in call.arguments.get("topics", ())]
    phrases = [str(words) for words in ([given] if isinstance(given, str) else given)]
    phrases = [EVERY_FILE if stems(words) in topics else words for words in phrases]
    wanted = [words for words in phrases if words == EVERY_FILE or words not in spared]
    wanted = [words for words in wanted if words != call.arguments.get("example")] or wanted
    return list(dict.fromkeys(wanted))


def _completed(call: Invocation, terms: Sequence[str]) -> Invocation:
    arguments = call.arguments | {"path": "\n".join(dict.fromkeys(terms))}
    return Invocation("sort_by_topic" if call.tool == "sort_by_field" else call.tool, arguments)
