"""What a model may write for a job on whole files. It points at files only with the request's own words."""

import re

from mindloft.desk.renaming import OWN_FIELDS
from mindloft.desk.selection import PERIOD
from mindloft.workspace.clerk.menus import NAME, TEXT, WHY, WORDS, Menu, any_of, list_of, one_of

EVERY_FILE, ANY_AGE = "*", "any age"
_JOB = "sort|topic|move|copy|rename|replace|merge"
JOBS = rf"{WHY}({_JOB}|duplicates|delete)(, ({_JOB}))?"
"""Up to two. Deleting is never added to another."""
_MOST_LINES, _MOST_WORDS = 6, 120
_SERIES = re.compile(r"\b([^\W\d_]{2,})[_-]?\d")
_WORD = re.compile(r"\w+(?:[.'’&-]\w+)*(?:\(\d+\))?|(?<= )[&-](?= )")


def spans(request: str, longest: int) -> str:
    """A pattern for any run of up to ``longest`` words, as the request has it or in lower case.

    The start of a numbered name, such as the "doc" of "doc1", stands for its whole series.
    """
    words = list(_WORD.finditer(request))[:_MOST_WORDS]
    runs = []
    for start in range(len(words)):
        run = ""
        for position in reversed(range(start, min(start + longest, len(words)))):
            word = words[position][0]
            follows = run and request[words[position].end() : words[position + 1].start()].isspace()
            run = any_of(dict.fromkeys([word, word.lower()])) + (f"( {run})?" if follows else "")
        runs.append(run)
    runs += [any_of([series]) for series in _SERIES.findall(request)[:_MOST_WORDS]]
    return f"({'|'.join(dict.fromkeys(runs))})" if runs else r"\*"


def organising(job: str, request: str) -> Menu:
    files = rf'\["\*"\]|{_phrases(request)}'
    folder, given = r'"[^"\\\n*<>:]{1,80}"', f'"{spans(request, 3)}"'
    field = f"<({any_of(OWN_FIELDS)}|{spans(request, 2)}|[a-z]{{3,12}})>"
    pattern = f'"({field}|{spans(request, 1)}|[ _.()-]){{1,12}}"'
    order = one_of("as listed", "by name", "oldest first", "newest first")
    by_job: dict[str, dict[str, dict[str, str]]] = {
        "sort": {"sort_files": {"by": one_of("type", "extension", "year", "month", "day")}},
        "topic": {
            "sort_by_topic": {"topics": list_of(given, 12, may_be_empty=True)},
            "sort_by_field": {"per": '"[a-z]{3,20}"'},
            "move_file": {"to": folder},
        },
        "move": {"move_file": {"to": folder}},
        "copy": {"copy_file": {"to": folder}},
        "rename": {"rename_files": {"example": f'"{spans(request, 7)}?"', "pattern": pattern}},
        "replace": {"replace_in_names": {"old": WORDS, "new": TEXT}},
        "duplicates": {"find_duplicates": {}, "remove_duplicates": {"to?": given}},
        "merge": {"merge_files": {"to": f'"{NAME}"', "order": order, "rows?": one_of("no repeats")}},
        "delete": {"delete_files": {}},
    }
    most_lines = _MOST_LINES if job in ("move", "copy", "rename", "replace") else 1
    return Menu(
        {name: {"path": files, **own} for name, own in by_job[job].items()}, most_lines, job == "duplicates"
    )


def naming_an_example(request: str) -> Menu:
    """A renaming, in which the example cannot be left empty."""
    own = organising("rename", request).functions["rename_files"]
    return Menu({"rename_files": own | {"example": f'"{spans(request, 7)}"'}})


def exceptions(request: str) -> Menu:
    return Menu({"no_exception": {}, "leave_alone": {"path": _phrases(request)}})


def ages(request: str) -> str:
    return rf'{ANY_AGE}|"{spans(request, 7)}": (before|until|since|during) ({PERIOD})'


def _phrases(request: str) -> str:
    return list_of(f'"{spans(request, 6)}"', 6)
