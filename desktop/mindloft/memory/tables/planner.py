"""Reading an English question as a calculation over one table.

Every word has to be accounted for. Those that are not go into ``unknown``, so that a filter which was not
understood can never silently become a total over everything.
"""

import re
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import Literal

from mindloft.memory.periods import Period, find_period
from mindloft.memory.tables.model import Table
from mindloft.memory.tables.values import CURRENCY, parse_number
from mindloft.memory.words import STOP_WORDS, content_words, stem, stems, words

Operation = Literal["sum", "average", "median", "count", "max", "min", "list"]
Direction = Literal["out", "in", ""]

_OPERATIONS: dict[Operation, str] = {
    "average": r"average|mean|avg",
    "median": r"median",
    "max": r"largest|biggest|highest|maximum|max|most( expensive)?|top|greatest",
    "min": r"smallest|lowest|minimum|min|cheapest|least|fewest",
    "count": r"how many|how often|number of|count",
    "sum": r"how much|totals?|sum|add up|altogether|in all|combined|net|breakdown|break down",
    "list": r"list|show",
}
_DIRECTIONS: dict[Direction, str] = {
    "out": (
        r"spen[dt]\w*|pa(?:y|id)|payments?|costs?|expenses?|purchases?|bought|outgoings?"
        r"|(?:went|money|go) out|debits?"
    ),
    "in": r"earn\w*|income|receiv\w+|deposit\w*|(?:came|come|money) in|credits?|(?:got|get|was i) paid",
}
_COMPARISON = re.compile(
    r"\b(over|above|more than|(?:greater|larger|bigger|higher) than|at least|under|below"
    r"|(?:less|smaller|lower|fewer) than|at most)"
    rf" (?:{CURRENCY})? ?(-?\d[\d,.]*\d|\d)",
    re.IGNORECASE,
)
_NEGATIONS = {"excluding", "except", "not", "without", "other", "besides", "apart"}
GENERIC = content_words(
    "number address "
    "amount bank statement account table sheet spreadsheet file csv xlsx pdf data row record "
    "entry transaction item money value time times overall everything single listed made make go "
    "went was between group grouped sorted split calculate compute work find get got need want "
    "only whole shop buy card attached dollar euro pound column there per every document thing "
    "ever far period across monthly yearly than more appear anything else"
)
_MEASURES = {"amount", "total", "price", "cost", "value", "sum", "betrag", "montant", "importe"}
_SIDES = {
    "out": {"debit", "withdrawal", "out", "spent", "expense", "soll"},
    "in": {"credit", "deposit", "in", "income", "haben"},
}
_SIDE_CODES = {"out": "dr", "in": "cr"}
_MOST_SIDE_LABELS = 4
_NOT_MEASURES = {"id", "no", "number", "year", "balance", "ref", "reference", "code"}


@dataclass
class Match:
    """Keeps the rows whose cell in ``column`` is one of ``cells``; or, if ``negated``, drops them."""

    column: int
    cells: set[str]
    labels: list[str]
    negated: bool = False


@dataclass
class Plan:
    operation: Operation | None = None
    direction: Direction = ""
    measure: int | None = None
    matches: list[Match] = field(default_factory=list)
    comparisons: list[tuple[str, Decimal]] = field(default_factory=list)
    period: Period | None = None
    date_column: int | None = None
    group: int | Literal["month", "year"] | None = None
    mentioned: list[int] = field(default_factory=list)
    names_table: bool = False
    of_rows: bool = False
    """Whether the question speaks of rows, transactions or amounts."""
    sided: bool = False
    """Whether the measure's name, or one of the matches, already keeps only the ``direction``."""
    unknown: list[str] = field(default_factory=list)

    @property
    def anchors(self) -> int:
        """How much of the question points at this table in particular."""
        return len(self.matches) + len(self.mentioned) + self.names_table + isinstance(self.group, int)


def sounds_like_a_calculation(question: str) -> bool:
    patterns = (*_OPERATIONS.values(), *_DIRECTIONS.values(), r"(?:by|per) \w+|what|which|who|when|where")
    return bool(re.search(rf"\b({'|'.join(patterns)})\b", question, re.IGNORECASE))


def plan_question(question: str, table: Table, file_name: str, today: date) -> Plan:
    plan = Plan()
    named = re.sub(re.escape(file_name), " ", question, flags=re.IGNORECASE) if "." in file_name else question
    text = _take_comparisons(plan, _take_period(plan, named, table, today))
    tokens = words(text)
    _take_group(plan, tokens, table)
    _take_columns(plan, tokens, table)
    _take_cells(plan, tokens, table, whole=True)
    text = " ".join(token or "_" for token in tokens)
    spoken = " ".join(words(question))
    plan.operation = next(
        (name for name, pattern in _OPERATIONS.items() if re.search(rf"\b({pattern})\b", text)), None
    )
    plan.direction = next(
        (name for name in reversed(_DIRECTIONS) if re.search(rf"\b({_DIRECTIONS[name]})\b", spoken)), ""
    )
    for pattern in (*_OPERATIONS.values(), *_DIRECTIONS.values()):
        text = re.sub(rf"\b({pattern})\b", "_", text)
    plan.of_rows = bool(
        {"row", "transaction", "entry", "amount", "statement", "spreadsheet"} & set(stems(question))
    )
    own_name = content_words(f"{table.name} {file_name.rpartition('.')[0]}")
    plan.names_table = named != question or bool(own_name & set(stems(question)) - GENERIC)
    tokens = ["" if token == "_" or stem(token) in GENERIC else token for token in text.split()]
    _take_cells(plan, tokens, table, whole=False)
    plan.unknown = [t for t in tokens if t and t not in STOP_WORDS | _NEGATIONS and stem(t) not in own_name]
    plan.measure = _choose_measure(plan, table)
    _settle_operation(plan, table, spoken)
    _take_side(plan, table)
    return plan


def _take_side(plan: Plan, table: Table) -> None:
    """Where the table itself says which way the money went, the sign of an amount need not be guessed at."""
    if not plan.direction or plan.measure is None:
        return
    name = table.columns[plan.measure].name.lower()
    if _side_of(set(stems(name))) == plan.direction or re.fullmatch(_DIRECTIONS[plan.direction], name):
        plan.sided = True
        return
    for position, column in enumerate(table.columns):
        cells = {row[position] for row in table.rows} - {""} if column.type == "text" else set()
        sides = {cell: _side_of(set(stems(cell))) for cell in cells if len(cells) <= _MOST_SIDE_LABELS}
        if set(sides.values()) == {"out", "in"}:
            if all(match.column != position for match in plan.matches):
                wanted = {cell for cell, side in sides.items() if side == plan.direction}
                plan.matches.append(Match(position, wanted, sorted(wanted)))
            plan.sided = True
            return


def _side_of(label: set[str]) -> str:
    sides = [side for side, names in _SIDES.items() if label & names or label == {_SIDE_CODES[side]}]
    return sides[0] if len(sides) == 1 else ""


def _take_period(plan: Plan, text: str, table: Table, today: date) -> str:
    plan.date_column = next((n for n, column in enumerate(table.columns) if column.type == "date"), None)
    if plan.date_column is None:
        return text
    days = [
        row[plan.date_column] for row in table.rows if re.fullmatch(r"\d{4}-\d\d-\d\d", row[plan.date_column])
    ]
    plan.period = find_period(text, today, date.fromisoformat(max(days)) if days else today)
    return text.replace(plan.period.phrase, " ") if plan.period else text


def _take_comparisons(plan: Plan, text: str) -> str:
    for match in _COMPARISON.finditer(text):
        word = match[1].lower()
        above = word.startswith(("over", "above", "more", "greater", "larger", "bigger", "higher"))
        sign = {"at least": ">=", "at most": "<="}.get(word, ">" if above else "<")
        if (bound := parse_number(match[2])) is not None:
            plan.comparisons.append((sign, bound))
            text = text.replace(match[0], " ")
    return text


def _take(tokens: list[str], phrase: list[str]) -> int | None:
    """Blank out the first run of tokens with these stems, and return where it began."""
    for start in range(len(tokens) - len(phrase) + 1) if phrase else ():
        if all(stem(tokens[start + n]) == word for n, word in enumerate(phrase)):
            tokens[start : start + len(phrase)] = [""] * len(phrase)
            return start
    return None


def _column_phrase(name: str) -> list[str]:
    return stems(re.sub(r"\([^()]*\)|" + CURRENCY, "", name))


def _take_group(plan: Plan, tokens: list[str], table: Table) -> None:
    groups: list[tuple[int | Literal["month", "year"], list[str]]] = [
        (n, _column_phrase(column.name)) for n, column in enumerate(table.columns) if column.type == "text"
    ]
    if plan.date_column is not None:
        groups += [("month", ["month"]), ("year", ["year"])]
        plan.group = "month" if "monthly" in tokens else "year" if "yearly" in tokens else None
    ranking = re.search(rf"\b({_OPERATIONS['max']}|{_OPERATIONS['min']})\b", " ".join(tokens))
    for lead in ("by", "per", "each", "every", *(("which", "what") if ranking else ())):
        for group, phrase in groups:
            if plan.group is None and phrase and _take(tokens, [lead, *phrase]) is not None:
                plan.group = group


def _take_columns(plan: Plan, tokens: list[str], table: Table) -> None:
    by_length = sorted(enumerate(table.columns), key=lambda item: -len(item[1].name))
    for position, column in by_length:
        phrase = _column_phrase(column.name)
        if set(phrase) <= STOP_WORDS:
            continue
        keeps_meaning = phrase in (["total"], ["sum"], ["count"])
        if _take(list(tokens) if keeps_meaning else tokens, phrase) is not None:
            plan.mentioned.append(position)
    for position, column in by_length:  # "cups" for a column called "Stanley Cups"
        telling = [
            word
            for word in content_words(column.name) - GENERIC - {"total", "number"}
            if word in map(stem, tokens)
        ]
        if position not in plan.mentioned and telling and len(_column_phrase(column.name)) > 1:
            for word in telling:
                _take(tokens, [word])
            plan.mentioned.append(position)


def _take_cells(plan: Plan, tokens: list[str], table: Table, *, whole: bool) -> None:
    """First whole cell values, longest first; later, single words within cells."""
    asked = {stem(token) for token in tokens if token and token not in STOP_WORDS}
    found: dict[tuple[int, tuple[str, ...]], set[str]] = {}
    variety = {}
    for position, column in enumerate(table.columns):
        if column.type == "text" or (whole and _NOT_MEASURES & set(stems(column.name))):
            cells = {row[position] for row in table.rows}
            variety[position] = len(cells)
            for cell in cells:
                parts = stems(cell)
                for phrase in (
                    ([parts] if asked & set(parts) else [])
                    if whole
                    else ([each] for each in asked & set(parts))
                ):
                    found.setdefault((position, tuple(phrase)), set()).add(cell)
    for (position, wanted), cells in sorted(
        found.items(), key=lambda item: (-len(item[0][1]), variety[item[0][0]])
    ):
        before = list(tokens)
        if (start := _take(tokens, list(wanted))) is None:
            continue
        if whole and variety[position] > 1:  # "Tesco" also means "Tesco Express".
            needle = f" {' '.join(wanted)} "
            cells |= {
                cell
                for cell in {row[position] for row in table.rows}
                if needle in f" {' '.join(stems(cell))} "
            }
        label = min(cells, key=len) if whole else before[start]
        _add_match(
            plan,
            Match(position, cells, [label], bool(_NEGATIONS & set(before[:start]))),
            before[start - 1] if start else "",
        )


def _add_match(plan: Plan, new: Match, word_before: str) -> None:
    """Two values of one column are alternatives, unless they are neighbouring words of the same cells."""
    for match in plan.matches:
        if (match.column, match.negated) == (new.column, new.negated):
            if match.cells & new.cells and word_before not in ("and", "or"):
                match.cells, match.labels = (
                    match.cells & new.cells,
                    [" ".join(sorted([*match.labels, *new.labels]))],
                )
            else:
                match.cells, match.labels = match.cells | new.cells, match.labels + new.labels
            return
    plan.matches.append(new)


def _choose_measure(plan: Plan, table: Table) -> int | None:
    filtered = {match.column for match in plan.matches}
    numeric = {
        n: set(stems(c.name)) for n, c in enumerate(table.columns) if c.type == "number" and n not in filtered
    }
    named = [n for n in plan.mentioned if n in numeric]
    plain = [n for n, name in numeric.items() if not name & _NOT_MEASURES]
    sided = [n for n in plain if numeric[n] & _SIDES[plan.direction or "out"]]
    usual = [n for n in plain if numeric[n] & _MEASURES]
    priced = [n for n in plain if table.columns[n].unit]
    order = (
        [n for n in named if "total" not in numeric[n]],
        named,
        sided * bool(plan.direction),
        usual,
        sided,
        priced,
        plain * (len(plain) == 1),
    )
    return next((choices[0] for choices in order if choices), None)


def _settle_operation(plan: Plan, table: Table, spoken: str) -> None:
    asked_for = [n for n in plan.mentioned if n not in {match.column for match in plan.matches}]
    if (
        plan.operation == "count"
        and plan.measure in asked_for
        and not plan.comparisons
        and "how many" in spoken
    ):
        plan.operation = "sum"  # "How many units were sold?"
    if plan.operation in (None, "list") and plan.group is not None:
        plan.operation = "sum" if plan.measure is not None else "count"
    elif (
        plan.operation is None
        and plan.direction
        and plan.measure is not None
        and not spoken.startswith(("when", "which", "who", "where"))
    ):
        plan.operation = "sum"
    elif plan.operation is None and ((plan.matches and asked_for) or plan.comparisons):
        plan.operation = "list"
    if plan.measure is None and (plan.operation not in ("count", "list") or plan.comparisons):
        plan.operation = None
