"""Each widget as plain text, for the command line and for exports, and a table as CSV."""

import csv
import io
import re
from collections.abc import Sequence

from mindloft.core import widgets as w
from mindloft.core.calls import as_text
from mindloft.core.media import spell_place
from mindloft.core.schemas import properties, required
from mindloft.core.text import format_size

_BAR = 30
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?")
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")


def text_form(widget: w.Widget) -> str:
    return "\n".join(filter(None, _of_data(widget) or _of_others(widget)))


def _of_data(widget: w.Widget) -> list[str]:
    match widget:
        case w.TableWidget():
            return [widget.title, *("\t".join(row) for row in (widget.columns, *widget.rows))]
        case w.ChartWidget():
            top, width = max(map(abs, widget.values)) or 1, max(map(len, widget.labels))
            bars = zip(widget.labels, widget.values, strict=True)
            return [
                widget.title,
                *(
                    f"{name:<{width}} {'█' * round(abs(value) / top * _BAR)} {value:.12g}"
                    for name, value in bars
                ),
            ]
        case w.CardWidget():
            return [
                widget.title,
                *(f"{name}: {value}" for name, value in widget.fields),
                widget.text,
                widget.link,
            ]
        case w.ChecklistWidget():
            return [widget.title, *(f"[{'x' if each.done else ' '}] {each.text}" for each in widget.items)]
        case w.ProgressWidget():
            return [f"{widget.title}: {widget.done} of {widget.total}"]
        case w.CodeWidget():
            return [widget.code, "Output:" if widget.ok else "Error:", widget.output or "(none)"]
        case w.DiffWidget():
            return [widget.title, widget.diff]
    return []


def _of_others(widget: w.Widget) -> list[str]:
    match widget:
        case w.ChoicesWidget():
            return [f"You can say: {' / '.join(widget.options)}"]
        case w.FormWidget():
            needed = required(widget.schema)
            blank = {name: "?" if name in needed else "(optional)" for name in properties(widget.schema)}
            return [
                widget.tool,
                *(f"  {name}: {as_text(each)}" for name, each in (blank | widget.values).items()),
            ]
        case w.FileWidget():
            undo = f"""To undo: mindloft tools call undo_file_change '{{"change": {widget.change}}}'"""
            return [f"{widget.note or 'File'}: {widget.path}", undo * bool(widget.change)]
        case w.ImageWidget():
            return [f"Picture ({format_size(len(widget.data))}): {widget.title}"]
        case w.AudioWidget():
            return [f"Spoken ({format_size(len(widget.data))}): {widget.text}"]
        case w.ForgetWidget():
            command = f"mindloft memory forget {widget.memory}"
            return [f"To see what else holds it: {command} --dry-run", f"To confirm: {command}"]
        case w.ApprovalWidget():
            approval = widget.approval
            return [f"Waiting for your approval: {approval.call}", approval.preview, "You can say: yes / no"]
        case w.BoardWidget():
            return [f"Board: {widget.fen}" + f", then {' '.join(widget.moves)}" * bool(widget.moves)]
        case w.TextWidget():
            return [widget.text]
    return []


def as_csv(table: w.TableWidget) -> str:
    """A cell that a spreadsheet would run as a formula gets an apostrophe. The mark tells Excel
    it is UTF-8.
    """
    output = io.StringIO()
    for row in (table.columns, *table.rows):
        csv.writer(output, quoting=csv.QUOTE_ALL).writerow(
            "'" * bool(_FORMULA.match(cell) and not _PLAIN_NUMBER.fullmatch(cell)) + cell for cell in row
        )
    return "\ufeff" + output.getvalue()


def below_reply(sources: Sequence[w.Source], widgets: Sequence[w.Widget], notices: Sequence[str] = ()) -> str:
    """What follows a reply's words where there is only text to show it in."""
    quotes = "\n".join(f"[{spell_place(each.file, each.page)}] {each.quote}" for each in sources)
    return "".join(f"\n\n{block}" for block in (quotes, *map(text_form, widgets), *notices) if block)
