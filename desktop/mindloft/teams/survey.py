"""What a team knows of a folder: the files that are left, and what was found in the others."""

from msgspec import Struct

from mindloft.core.errors import InputError
from mindloft.core.text import clean, literal, plural, shorten
from mindloft.core.widgets import Source
from mindloft.desk.fields import Reading
from mindloft.specialists.builtin.places import Places, shown
from mindloft.teams.briefs import Brief
from mindloft.teams.sifting import NO_BAR
from mindloft.workspace.situation import Situation

MOST_FILES = 2000
_PARTS = 8


class Survey(Struct):
    """The dynamic map."""

    waiting: dict[str, list[str]]
    """By part."""
    total: int
    read: list[str] = []
    unread: dict[str, str] = {}
    """With the reason."""
    found: list[Source] = []
    less_sure: list[Source] = []
    """Some of those."""
    sentences: int = 0
    weighed: int = 0
    notes: list[str] = []
    """What the user has added."""
    brief: Brief | None = None
    bar: float = NO_BAR
    readings: list[Reading] = []
    """For a table, its rows."""

    @property
    def columns(self) -> list[str]:
        return self.brief.columns if self.brief else []

    @property
    def left(self) -> list[str]:
        return [name for names in self.waiting.values() for name in names]

    @classmethod
    def of(cls, situation: Situation, places: Places) -> "Survey":
        """Reads the disk, so call it in a thread."""
        context = situation.context
        if not context.folders or "files" in context.tools_off:
            raise InputError("A hierarchy needs a folder to go through, and an agent that may read files.")
        folders = situation.request.allowance.folders or context.folders
        names = list(
            dict.fromkeys(shown(path, context) for each in folders for path in places.walk(each, context))
        )
        if not 0 < len(names) <= MOST_FILES:
            raise InputError(
                f"A team goes through 1 to {MOST_FILES:,} files, and that folder has {len(names):,}."
            )
        size = -(-len(names) // _PARTS)
        starts = range(0, len(names), size)
        ends = {n: min(n + size, len(names)) for n in starts}
        parts = {
            (f"files {n + 1}-{end}" if end > n + 1 else f"file {end}"): names[n:end]
            for n, end in ends.items()
        }
        return cls(parts, len(names))

    def coverage(self) -> str:
        if self.columns:
            doubtful = sum(bool(cell.doubt) for reading in self.readings for cell in reading.cells)
            judged = f"The model read them, and can be wrong. Marked as doubtful: {plural(doubtful, 'cell')}."
        else:
            judged = (
                f"Of their {plural(self.sentences, 'sentence')}, {self.weighed:,} "
                "might have held an answer and were judged by the model, which can be wrong."
            )
        told = [f"Covered: {len(self.read):,} of {plural(self.total, 'file')}. {judged}"]
        told += [f"Not read: {literal(clean(name))}. {literal(why)}" for name, why in self.unread.items()]
        if self.left:
            told.append(f"Not reached: {literal(shorten(clean(', '.join(self.left)), 400))}")
        return "\n\n".join(told)

    def answer(self) -> str:
        if self.columns:
            return self.coverage()
        lines = [f"- {literal(found.quote)} ({self._place(found)})" for found in self.found]
        return "\n".join(lines or ["I found none."]) + f"\n\n{self.coverage()}"

    def _place(self, source: Source) -> str:
        place = f"{literal(source.file)}, page {source.page}" if source.page > 1 else literal(source.file)
        return f"{place}; less sure" if source in self.less_sure else place
