"""A plan in the user's words: what each task does, why it is there, and what it changed."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from mindloft.core.calls import Arguments, Invocation, as_text
from mindloft.core.text import shorten
from mindloft.drives.goals import REFERENCE, Task
from mindloft.drives.workflows import Workflow, with_values
from mindloft.specialists.builtin.lines import filled_lines
from mindloft.specialists.titles import tool_title
from mindloft.workspace.plans.flow import WRITING, filters_a_list
from mindloft.workspace.plans.language import filled, task_of

_SHOWN_LINES = 4
_OPTIONAL = re.compile(r"\[(.*?\{(\w+)\})\]")
_TASKS = {
    "read_file": "Read {path}",
    "write_file": "Write {content} to {path}",
    "append_file": "Add {content} to the end of {path}",
    "remove_line": "Take the line with {line} out of {path}",
    "copy_file": "Copy {path} to {to}",
    "move_file": "Move {path} to {to}",
    "delete_file": "Delete {path}",
    "find_files": "Find the files {pattern}[ that contain {containing}]",
    "describe_files": "Measure the files {pattern}",
    "count_lines": "Count the lines of {text}",
    "count_words": "Count the words of {text}",
    "count_matches": "Count {word} in {text}",
    "keep_lines": "Keep the lines of {text} with {containing}[ at the {where}]",
    "drop_lines": "Drop the lines of {text} with {containing}[ at the {where}]",
    "drop_blank_lines": "Drop the blank lines of {text}",
    "sort_lines": "Sort {text}[, {order}]",
    "unique_lines": "Drop the repeats from {text}",
    "reverse_lines": "Reverse the order of {text}",
    "first_lines": "Take the first {count} of {text}",
    "last_lines": "Take the last {count} of {text}",
    "common_lines": "Keep what is in both {text} and {other}",
    "missing_lines": "Keep what is in {text} but not in {other}",
    "replace_text": "Replace {old} with {new} in {text}",
    "change_case": "Put {text} in {case} case",
    "extract": "Pick the {kind} out of {text}",
    "join": "Join {texts}",
    "count_rows": "Count the rows of {table}",
    "filter_rows": "Keep the rows of {table} where {column} {test} {value}",
    "sort_rows": "Sort {table} by {column}[, {order}]",
    "highest_rows": "Take the highest[ {count}] of {table} by {column}",
    "lowest_rows": "Take the lowest[ {count}] of {table} by {column}",
    "get_columns": "Take {columns} from {table}",
    "add_column": "Add {name} to {table}, as {formula}",
    **dict.fromkeys(
        ("total", "average", "median", "maximum", "minimum"), "Work out the {tool}[ of {column}] in {table}"
    ),
    "total_per": "Add up {column} for each {group} in {table}",
    "average_per": "Average {column} for each {group} in {table}",
    "count_per": "Count the rows for each {group} in {table}",
    "to_json": "Turn {table} into JSON",
    "to_csv": "Turn {table} into CSV",
    "calculator": "Work out {expression}",
    "round_number": "Round {number} to {places} places",
    "ask_model": "Ask the model[ about {text}]: {request}",
    "answer": "Tell you {text}",
    "ask_user": "Ask you {question}",
    "start_agent": "Give {agent} the task {task}",
}
_TESTS = {
    "==": "is",
    "!=": "is not",
    ">": "is over",
    ">=": "is at least",
    "<": "is under",
    "<=": "is at most",
}
_BARE = (
    *("path", "to", "pattern", "order", "where", "case", "kind"),
    *("count", "places", "expression", "formula", "request"),
)


def describe(task: Task, earlier: Sequence[Task]) -> str:
    """An earlier result is called by the file that it was read from, or by its name in the plan."""
    names = {other.name: _called(other) for other in earlier}

    def spelled(name: str, value: object) -> str:
        if isinstance(value, list):
            return " and ".join(spelled(name, part) for part in value)
        text = shorten(REFERENCE.sub(lambda match: names.get(match[1], match[0]), as_text(value)), 80)
        bare = name in (*_BARE, "test") or REFERENCE.fullmatch(as_text(value))
        return _TESTS.get(text, text) if bare else f"“{text}”"

    given = {name: spelled(name, value) for name, value in task.arguments.items()}
    words = defaultdict(str, given, tool=task.tool)
    if task.arguments.get("where") == "anywhere":
        del words["where"]
    if filters_a_list(task):
        return "Keep each number of {table} that {test} {value}".format_map(words)
    if task.tool not in _TASKS:
        return shorten(f"Use {Invocation(task.tool, task.arguments)}", 160)
    template = _OPTIONAL.sub(lambda match: match[1] if match[2] in words else "", _TASKS[task.tool])
    return template.format_map(words)


def describe_calls(calls: Sequence[Invocation]) -> str:
    def spelled(value: object) -> str:
        parts = value if isinstance(value, list) else as_text(value).splitlines()
        return shorten(", ".join(map(str, parts)), 120)

    def described(call: Invocation) -> str:
        return f"{tool_title(call.tool)}: {'; '.join(filter(None, map(spelled, call.arguments.values())))}"

    return ". ".join(map(described, calls))


def _called(task: Task) -> str:
    if task.tool == "read_file" and "path" in task.arguments and not task.uses:
        return str(task.arguments["path"])
    return f"‹{task.name.replace('_', ' ')}›"


def reason(task: Task, later: Sequence[Task]) -> str:
    for user in later:
        if task.name and task.name in user.uses:
            return f"It gives ‹{task.name.replace('_', ' ')}›, to {user.text[0].lower()}{user.text[1:]}."
    return "This is what the goal asks for."


def change_made(task: Task, arguments: Arguments, reported: str) -> str:
    """What a task did to the files, once its checks have found that on disk."""
    if task.tool in WRITING:
        lines = filled_lines(arguments["content"])
        start = f"“{shorten(' / '.join(lines[:_SHOWN_LINES]), 120)}”" if lines else "nothing"
        if len(lines) > 1:
            start = f"{len(lines):,} lines, starting {start}"
        return f"{arguments['path']} now {'holds' if task.tool == 'write_file' else 'ends with'} {start}"
    names = shorten(", ".join(filled_lines(reported)), 200)
    return {"copy_file": "Copied to", "move_file": "Moved to", "delete_file": "Deleted"}[
        task.tool
    ] + f" {names}"


def describe_steps(workflow: Workflow, values: Mapping[str, str]) -> list[str]:
    """An input with no value is called by its name."""
    tasks = []
    for step in workflow.steps:
        arguments = {name: filled(given, values) for name, given in step.arguments.items()}
        tasks.append(task_of(step.name, step.tool, arguments))
    return [with_values(describe(task, tasks[:number]), values) for number, task in enumerate(tasks)]
