"""Which paths the file tools may touch: those that lie, with every link followed, in a granted folder."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from mindloft.core.errors import ToolError
from mindloft.core.events import Notice
from mindloft.core.phrases import Phrase
from mindloft.core.text import clean
from mindloft.core.tools import RunContext

_MOST_WALKED = 20_000
_MOST_NAMED = 20
TOO_MANY = f"Only the first {_MOST_WALKED:,} files of a folder are looked at, and there are more."


def lacks_folder(context: RunContext) -> str:
    return (
        ""
        if context.folders
        else "No folder has been granted. Grant one in Automations, under Tools, or with --folder."
    )


def is_pattern(name: str) -> bool:
    return bool(re.search(r"[*?]|\S\n\s*\S", name))


def has_usable_name(path: Path) -> bool:
    """One that is not UTF-8 can be neither stored nor typed."""
    return clean(str(path)) == str(path)


def spelled(path: Path) -> str:
    """Its name, with any byte that is not UTF-8 shown as \\xe9."""
    return os.fsencode(path.name).decode(errors="backslashreplace")


def skipping_unusable(paths: Sequence[Path], context: RunContext) -> tuple[list[Path], str]:
    """The paths that can be worked on, and a sentence that names the others. The user is told it too."""
    skipped = [spelled(path) for path in paths if not has_usable_name(path)]
    if not skipped:
        return list(paths), ""
    more = f" and {len(skipped) - _MOST_NAMED:,} more" if len(skipped) > _MOST_NAMED else ""
    note = f"Skipped for a name or folder that is not UTF-8: {', '.join(skipped[:_MOST_NAMED])}{more}."
    context.emit(Notice(note))
    return [path for path in paths if has_usable_name(path)], note


@dataclass(frozen=True)
class Places:
    own_data: Path
    """Out of bounds even within a granted folder, since it holds the permissions."""

    def locate(self, name: str, context: RunContext) -> Path:
        """The real path. A relative name is sought in each granted folder, and may start with its name."""
        if problem := lacks_folder(context):
            raise ToolError(problem)
        given = Path(os.path.expanduser(name.strip()))  # noqa: PTH111 - unlike pathlib's, it never raises
        named = [each.parent / given for each in context.folders if given.parts[:1] == (each.name,)]
        within = [each / given for each in context.folders]
        try:
            existing = (each for each in [*within, *named] if os.path.lexists(each))
            path = next(existing, [*named, *within][0]).resolve()
        except (OSError, RuntimeError, ValueError):
            raise ToolError(f"“{name}” is not a usable path.") from None
        if not has_usable_name(path):
            raise ToolError(f"The name or folder of {spelled(path)} is not UTF-8. Rename it first.")
        if not self.allows(path, context):
            raise ToolError(
                Phrase(
                    "“{name}” is outside the granted folders: {folders}.",
                    name=name,
                    folders=list(context.folders),
                )
            )
        return path

    def existing_file(self, name: str, context: RunContext) -> Path:
        """As ``locate``, but a bare name is also sought deeper, in any case, if only one file has it."""
        path = self.locate(name, context)
        if not path.exists() and len(Path(name).parts) == 1:
            wanted = name.strip().casefold()
            files = (each for folder in context.folders for each in self.walk(folder, context))
            found = [each for each in files if wanted in (each.name.casefold(), each.stem.casefold())]
            found = list(filter(has_usable_name, found))
            path = found[0] if len(found) == 1 else path
        if not path.is_file():
            raise ToolError(
                f"“{name}” is not an ordinary file."
                if path.exists()
                else Phrase("There is no file “{name}”.", name=name)
            )
        return path

    def matching(self, pattern: str, context: RunContext) -> list[Path]:
        """The files that fit a glob, or that lie in a folder. One that fits none at the top
        is tried deeper.
        """
        pattern = pattern.strip().removeprefix("./") or "*"
        head = re.sub(r"(?<![^/])[^/]*[*?].*", "", pattern, flags=re.DOTALL)
        if head and not (base := self.locate(head, context)).is_dir():
            return [base] * base.is_file()
        rest = pattern.removeprefix(head).casefold() or "*"
        folders = [base] if head else context.folders
        stops: list[Path] = []
        found = {
            path: path.relative_to(folder).as_posix().casefold()
            for folder in folders
            for path in self.walk(folder, context, stops)
        }
        fitting = [path for path, name in found.items() if fnmatchcase(name, rest.replace("**/", "*"))]
        level = [path for path in fitting if "**" in rest or found[path].count("/") == rest.count("/")]
        # A folder's own files come first, so those are complete unless it stopped among them.
        at_the_top = level and "/" not in rest and "**" not in rest
        if stops and (not at_the_top or any(stop in folders for stop in stops)):
            raise ToolError(f"{TOO_MANY} Name a smaller folder than that of “{pattern}”.")
        return level or fitting or [path for path in found if fnmatchcase(path.name.casefold(), rest)]

    def files(self, names: str, context: RunContext) -> list[Path]:
        """One file, a glob, or several of either on lines of their own. Raises ToolError if
        there are none.
        """
        paths = [
            path
            for name in filter(str.strip, names.splitlines())
            for path in (
                self.matching(name, context)
                if is_pattern(name) or self.locate(name, context).is_dir()
                else [self.existing_file(name, context)]
            )
        ]
        if not paths:
            raise ToolError(Phrase("There is no file “{name}”.", name=names.strip()))
        return list(dict.fromkeys(paths))

    def refuse_link(self, name: str, context: RunContext) -> None:
        """Deleting or moving by a link's name would take away the file that it leads to."""
        given = os.path.expanduser(name.strip())  # noqa: PTH111
        bases = [base for folder in context.folders for base in (folder, folder.parent)]
        if any((base / given).is_symlink() for base in bases):
            raise ToolError(f"“{name}” is a link to another file.")

    def allows(self, real: Path, context: RunContext) -> bool:
        granted = any(real.is_relative_to(folder) for folder in context.folders)
        return granted and not real.is_relative_to(self.own_data)

    def walk(self, folder: Path, context: RunContext, stops: list[Path] | None = None) -> Iterator[Path]:
        """Ordinary files, leaving out links and whatever is hidden.

        If there are too many, the folder in which it stopped is added to ``stops``.
        """
        seen = 0
        for parent, folders, names in os.walk(folder):
            folders[:] = sorted(each for each in folders if not each.startswith("."))
            for path in (Path(parent, each) for each in sorted(names) if not each.startswith(".")):
                if (seen := seen + 1) > _MOST_WALKED:
                    if stops is not None:
                        stops.append(Path(parent))
                    return
                if not path.is_symlink() and path.is_file() and self.allows(path, context):
                    yield path


def shown(path: Path, context: RunContext) -> str:
    """As short a name as ``locate`` takes."""
    folder = next((each for each in context.folders if path.is_relative_to(each)), None)
    if not folder:
        return str(path)
    return str(path.relative_to(folder if len(context.folders) == 1 and path != folder else folder.parent))
