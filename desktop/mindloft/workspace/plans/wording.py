"""A plan in the user's words: what each task does, and why it is there."""

import re
from collections import defaultdict
from collections.abc import Sequence

from mindloft.core.calls import Invocation, as_text
from mindloft.core.text import shorten
from mindloft.drives.goals import REFERENCE, Task
from mindloft.workspace.plans.flow import filters_a_list

_TASKS = {
    "read_file": "Read {path}",
    "write_file": "Write {content} to {path}",
    "append_file": "Add {content} to the end of {path}",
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
    "path",
    "to",
    "pattern",
    "order",
    "where",
    "case",
    "kind",
    "count",
    "places",
    "expression",
    "formula",
    "request",
)


def describe(task: Task, earlier: Sequence[Task]) -> str:
    """An earlier result is called by the file that it was read from, or by its name in the plan."""
    names = {
        each.name: each.arguments["path"]
        if each.tool == "read_file" and not each.uses
        else f"‹{each.name.replace('_', ' ')}›"
        for each in earlier
    }

    def spelled(name: str, value: object) -> str:
        if isinstance(value, list):
            return " and ".join(spelled(name, each) for each in value)
        text = shorten(REFERENCE.sub(lambda match: names.get(match[1], match[0]), as_text(value)), 80)
        bare = name in (*_BARE, "test") or REFERENCE.fullmatch(as_text(value))
        return _TESTS.get(text, text) if bare else f"“{text}”"

    words = defaultdict(
        str, {name: spelled(name, each) for name, each in task.arguments.items()}, tool=task.tool
    )
    if task.arguments.get("where") == "anywhere":
        del words["where"]
    if filters_a_list(task):
        return "Keep each number of {table} that {test} {value}".format_map(words)
    if task.tool not in _TASKS:
        return shorten(f"Use {Invocation(task.tool, task.arguments)}", 160)
    template = re.sub(r"\[(.*?\{(\w+)\})\]", lambda m: m[1] * (m[2] in words), _TASKS[task.tool])
    return template.format_map(words)


def reason(task: Task, later: Sequence[Task], quoted: str) -> str:
    """``quoted`` is the word of the goal that calls for this task, if one does."""
    user = next((each for each in later if task.name and task.name in each.uses), None)
    parts = [f"The goal says “{quoted}”."] * bool(quoted)
    if user:
        parts.append(f"It gives ‹{task.name.replace('_', ' ')}›, to {user.text[0].lower()}{user.text[1:]}.")
    return " ".join(parts) or "This is what the goal asks for."
