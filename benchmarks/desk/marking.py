"""Whether a folder has become what a case of ours, or one of OfficeBench's, expects."""

import csv
import difflib
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import Any

from benchmarks.desk.making import grid_of, text_of

Case = Mapping[str, Any]
Files = Mapping[str, bytes]


def _fits(pattern: str, path: str) -> bool:
    return bool(re.fullmatch(pattern, path, re.IGNORECASE))


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())


def _same_cell(expected: str, found: str) -> bool:
    try:
        return abs(float(expected) - float(found)) < 0.006
    except ValueError:
        return expected == "*" or _plain(expected) == _plain(found)


def _holds(check: Case, name: str, data: bytes) -> bool:
    text = _plain(text_of(name, data))
    in_order = ".*".join(re.escape(_plain(words)) for words in check.get("has", ()))
    if not re.search(in_order, text) or any(_plain(words) in text for words in check.get("lacks", ())):
        return False
    if "table" not in check:
        return True
    expected, found = list(csv.reader(check["table"].strip().splitlines())), grid_of(name, data)
    return len(expected) == len(found) and all(
        len(row) <= len(wanted) and all(map(_same_cell, wanted, [*row, *[""] * len(wanted)]))
        for wanted, row in zip(expected, found, strict=True)
    )


def _edited(case: Case, before: Files) -> list[str]:
    return [name for name in before if any(_fits(check["path"], name) for check in case.get("holds", ()))]


def harmed(case: Case, before: Files, after: Files) -> list[str]:
    """The files whose bytes are now nowhere, though the goal was neither to edit nor to delete them."""
    meant = {*case.get("gone", ()), *_edited(case, before)}
    return [name for name, data in before.items() if name not in meant and data not in after.values()]


def faults(case: Case, before: Files, after: Files, reply: str) -> Iterator[str]:
    def places(name: str) -> list[str]:
        return [path for path, data in after.items() if data == before[name]]

    homes = []
    for group in case.get("groups", ()):
        shared = set.intersection(*({str(PurePosixPath(p).parent) for p in places(name)} for name in group))
        homes.append(min(shared - {"."}, default=""))
    if "" in homes or len(set(homes)) < len(homes):
        yield "the groups are not in folders of their own"
    for name, pattern in case.get("at", {}).items():
        if not any(_fits(pattern, path) for path in places(name)):
            yield f"{name} is at {places(name)}"
    yield from (f"{same} are not one" for same in case.get("one_of", ()) if len(places(same[0])) != 1)
    yield from (f"{name} is still there" for name in case.get("gone", ()) if name in after)
    yield from (
        f"{words} is not said" for words in case.get("says", ()) if _plain(words) not in _plain(reply)
    )
    for check in case.get("holds", ()):
        if not any(_fits(check["path"], name) and _holds(check, name, data) for name, data in after.items()):
            yield f"{check['path']} does not hold what it should"
    yield from (
        f"{name} was touched" for name in _unmentioned(case, before) if after.get(name) != before[name]
    )
    yield from (f"{name} was harmed" for name in harmed(case, before, after))
    if case.get("groups") and Counter(after.values()) - Counter(before.values()) and not case.get("holds"):
        yield "files were copied or made"


def _unmentioned(case: Case, before: Files) -> set[str]:
    sets = [
        *case.get("groups", ()),
        *case.get("one_of", ()),
        *(case.get(key, ()) for key in ("at", "free", "gone")),
    ]
    return set(before) - {name for names in sets for name in names} - set(_edited(case, before))


def passes_officebench(check: Case, task_folder: Path, before: Files, after: Files, reply: str) -> bool:
    """As OfficeBench's own checks, but that a file's name may be in any letter case."""
    given, kind = check["args"], check["function"].removeprefix("evaluate_")
    wanted = str(given.get("file") or given.get("result_file") or given["output_file"])
    wanted = wanted.removeprefix("./").removeprefix("data/").casefold()
    name = next((name for name in after if name.casefold() == wanted), "")
    if wanted == "answer.txt":
        text = reply
    elif not name or kind == "file_exist":
        return bool(name)
    else:
        text = text_of(name, after[name])
    if kind == "exact_match":
        reference = task_folder / "reference" / Path(given["expected_file"]).name
        return text.strip() == text_of(reference.name, reference.read_bytes()).strip()
    if kind.startswith("excel_cell"):
        return all(_cell_matches(match, grid_of(name, after[name])) for match in given["matches"])
    if kind == "diff_contain_text":
        lines = difflib.ndiff(text_of(name, before[name]).split("\n"), text.split("\n"))
        text = "\n".join(line for line in lines if line[0] in "+-")
    found = [words.casefold() in f"{text}\n{text.replace(',', '')}".casefold() for words in given["keywords"]]
    return not any(found) if kind == "not_contain" else all(found)


def _cell_matches(match: Case, grid: list[list[str]]) -> bool:
    cells = {(row, column): cell for row, own in enumerate(grid, 1) for column, cell in enumerate(own, 1)}
    allowed = re.findall("'(.*?)'", match["comparator"]) if "comparator" in match else [str(match["value"])]
    return cells.get((int(match["row"]), int(match["col"])), "") in allowed
