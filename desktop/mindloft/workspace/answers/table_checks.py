"""Checking a query against its question. A small model's commonest fault is to drop or invent a condition."""

import re
from collections.abc import Sequence

from sqlglot import exp

from mindloft.core.language import current
from mindloft.memory.tables.spans import month_alone, span_of
from mindloft.memory.tables.syntax import remove_condition
from mindloft.memory.tables.telling import Telling
from mindloft.memory.tables.views import View
from mindloft.memory.words import content_words, words
from mindloft.workspace.answers.table_queries import named_cells
from mindloft.workspace.answers.totals import GENERIC

_FIGURE = re.compile(r"(?<![\w.,])\d[\d,]*(?:\.\d+)?")


def drop_invented_dates(query: exp.Select, mentioned: str, views: Sequence[View]) -> None:
    """Those with a month that no word of the user's starts like, and that lie outside every statement."""
    starts = {word[:3] for word in words(mentioned)}
    days = [day for view in views if view.is_statement for day in view.days or ()]
    if not days or current() != "en" or re.search(r"\d[./-]\d", mentioned):
        return
    covered = min(days), max(days)
    for condition in list(query.find_all(exp.EQ, exp.In, exp.Between)):
        texts = (
            [node.name for node in condition.find_all(exp.Literal)] if condition.this.name == "date" else []
        )
        unnamed = [text for text in texts if month_alone(text) and text[:3].lower() not in starts]
        spans = [span_of(text, covered, covered[1]) for text in unnamed]
        if any(last < covered[0] or first > covered[1] for first, last in spans):
            remove_condition(condition)


def overlooked(question: str, telling: Telling) -> str:
    """A cell, a column or a figure that the question names, and that the query does not use."""
    view, outcome = telling.view, telling.outcome
    if view.is_statement:
        return ""
    literals = " ".join(node.name for node in outcome.query.find_all(exp.Literal))
    labels = " ".join([view.name, *(field.label for field in view.fields.values())])
    used = content_words(f"{literals} {labels}")
    for name, cell in named_cells(question, view):
        own = content_words(cell) & content_words(question)
        is_everywhere = all(own <= content_words(other) for other in view.fields[name].cells)
        if not own & used and not is_everywhere:
            return cell.strip("%")
    columns = {column.name for column in outcome.query.find_all(exp.Column)}
    accounted = content_words(" ".join([literals, view.name, *(view.fields[name].label for name in columns)]))
    spare = content_words(question) - accounted - GENERIC
    counts_rows = any(isinstance(item, exp.Count) for item in outcome.query.expressions)
    for name in view.listed:
        field = view.fields[name]
        names_the_rows = counts_rows and (name == view.listed[0] or len(field.cells) == view.count)
        if name not in columns and content_words(field.label) & spare and not names_the_rows:
            return field.label
    known = {figure.replace(",", "") for figure in _FIGURE.findall(f"{literals} {labels}")}
    return next(
        (figure for figure in _FIGURE.findall(question) if figure.rstrip(",").replace(",", "") not in known),
        "",
    )
