"""What the user should know of a figure: what its words matched, what was left out, and what was guessed."""

from collections.abc import Iterator
from decimal import Decimal

from sqlglot import exp

from mindloft.core.language import tr
from mindloft.core.text import plural, shorten
from mindloft.memory.tables.compiling import Compiler
from mindloft.memory.tables.computing import Outcome
from mindloft.memory.tables.syntax import aggregates
from mindloft.memory.tables.wording import Wording, spell_cell, spell_span

_MOST_NAMED = 6
_UNREAD = {"number": "number", "text": "value"}
_ARITHMETIC = (exp.Sum, exp.Avg, exp.Add, exp.Sub, exp.Mul)


def remarks_on(wording: Wording, outcome: Outcome) -> list[str]:
    compiler, view = wording.compiler, wording.compiler.view
    used, count = f"{outcome.used:,}", f"{view.count:,}"
    basis = tr("Computed from {used} of the {count} rows in {name}.", used=used, count=count, name=view.name)
    if outcome.is_empty and view.days:
        basis = tr("{name} covers {period}.", name=view.name, period=spell_span(view.days))
    remarks = [*_matches(compiler), *_refunds_and_fees(wording, outcome), *_left_out(outcome), basis]
    if view.is_statement and aggregates(outcome.query) and outcome.used == 1 and (day := outcome.rows[0][0]):
        remarks.insert(0, tr("That was on {day}.", day=spell_cell(view.fields["date"], day)))
    return list(dict.fromkeys([*remarks, *view.remarks, *_caveats(compiler, outcome.query)]))


def _matches(compiler: Compiler) -> Iterator[str]:
    """The many cells of a plain table that hold a word are left to the rows that are shown."""
    for (_, text), match in compiler.terms.items():
        names = ", ".join(shorten(name, 40) for name in match.names[:_MOST_NAMED])
        if unnamed := len(match.names[_MOST_NAMED:]):
            names += f", and {unnamed:,} more"
        if match.is_guess and not names:
            yield tr("Nothing matches “{text}”.", text=text)
        elif match.is_guess:
            yield tr("I took “{text}” to mean {names}.", text=text, names=names)
        elif names.casefold() not in ("", text.casefold()) and (compiler.view.is_statement or not unnamed):
            yield tr("“{text}” matches {names}.", text=text, names=names)
        if match.unseen:
            yield f"{plural(match.unseen, 'rarer name')} went unchecked."


def _refunds_and_fees(wording: Wording, outcome: Outcome) -> Iterator[str]:
    def money(amount: Decimal) -> str:
        return wording.value(exp.column("spent"), f"{amount:f}")

    def spent() -> Decimal:
        return sum((Decimal(row[-1] or 0) for row in outcome.result), Decimal(0))

    if refunds := outcome.asides.get("refunds"):
        amount, rest = money(refunds.total), money(spent() - refunds.total)
        yield tr("{amount} came back, which leaves {rest}.", amount=amount, rest=rest)
    if fees := outcome.asides.get("fees"):
        amount, whole = money(fees.total), money(spent() + fees.total)
        yield tr("Fees of {amount} come on top, which makes {all}.", amount=amount, all=whole)


def _left_out(outcome: Outcome) -> Iterator[str]:
    if void := outcome.asides.get("void"):
        yield tr("Payments that did not go through were left out: {count}.", count=void.count)
    for field, tally in outcome.unread.items():
        example = f", such as “{shorten(tally.example, 40)}”" if tally.example else ""
        what = _UNREAD.get(field.kind, "date")
        yield f"Left out: {plural(tally.count, 'row')} with no readable {what}{example}."


def _caveats(compiler: Compiler, query: exp.Select) -> Iterator[str]:
    for column in query.find_all(exp.Column):
        field = compiler.field(column)
        if compiler.view.is_statement and field.kind == "month":
            field = compiler.view.fields["date"]
        if field.caveat:
            yield field.caveat
        if field.kind == "text" and isinstance(column.parent, _ARITHMETIC):
            taken = "seconds" if field.form == "duration" else "the first number in each cell"
            yield f"{field.label} is text, and was taken as {taken}."
