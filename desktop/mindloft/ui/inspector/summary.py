"""One sentence on how a reply came about. It says only what the record of the turn shows."""

from collections.abc import Sequence

from mindloft.chats.records import Message
from mindloft.core.events import Progress
from mindloft.core.text import plural
from mindloft.core.thought import Section
from mindloft.core.trace import Trace
from mindloft.specialists.titles import tool_title

_AT_LENGTH = {
    "goal": "worked on your goal",
    "workflow": "followed a workflow",
    "team": "did this as one of a team",
}


def summary(agent: str, reply: Message, trace: Trace | None, progress: Progress | None) -> str:
    if reply.status == "writing":
        return f"{progress.text}…" if progress else f"{agent} is {'writing' if reply.text else 'thinking'}…"
    if trace is None:
        return "Nothing was recorded for this reply: it was imported, or Mindloft closed while writing it."
    if reply.interrupted:
        return f"{agent} {'was stopped' if reply.status == 'interrupted' else 'could not finish'}."
    return f"{agent} {_deed(reply, trace)}."


def _deed(reply: Message, trace: Trace) -> str:
    steps = {step.name for step in trace.steps}
    if reply.route in _AT_LENGTH:
        return _AT_LENGTH[reply.route]
    if reply.route in ("best_move", "board_fact"):
        where = "with the chess engine" if reply.route == "best_move" else "on the board"
        return f"worked this out {where}" + (", and the model put it into words" if trace.calls else "")
    if "perceived" in steps:
        return "turned your picture or recording into words, and answered from those"
    if "computed" in steps and reply.route == "documents":
        return "calculated this from your data"
    if reply.sources:
        files = list(dict.fromkeys(source.file for source in reply.sources))
        named = files[0] if len(files) == 1 else plural(len(files), "file")
        return f"answered from {named}, quoted under the reply"
    if "covered" in steps:
        return "read through your files to write this"
    if tools := [call for call in reply.calls if call.tool != "look_up" or call.receipt]:
        if used := [f"“{tool_title(call.tool)}”" for call in tools if call.status == "done"]:
            return f"used {_listed(list(dict.fromkeys(used)))}" + (
                "" if trace.calls else ", with no need for a model"
            )
        return "wanted a tool, but it failed or was not allowed, so nothing was done"
    if not any(call.task in ("reply", "code") for call in trace.calls):
        return (
            "gave a trigger's fixed reply"
            if "triggered" in steps
            else "gave a fixed reply, and changed nothing"
        )
    if reply.route == "documents":
        return "looked in your files, and found nothing to quote for this"
    return _in_words(reply, trace)


def _in_words(reply: Message, trace: Trace) -> str:
    written = next(call for call in reversed(trace.calls) if call.task in ("reply", "code"))
    segments = [span.segment for span in written.spans]
    sections = {segment.section for segment in segments}
    shown = ["this chat"] if sections & {Section.DIALOG, Section.SUMMARY} and len(written.thought) > 2 else []
    if count := len({segment.source for segment in segments if segment.source.startswith("memory:")}):
        shown.append("1 memory" if count == 1 else f"{count} memories")
    shown += [f"the skill {step.detail}" for step in trace.steps if step.name == "skill"]
    answered = "thought it over and answered" if reply.reasoning else "answered"
    shown.append("the model's own knowledge")
    return f"{answered} from {_listed(shown)}"


def _listed(things: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(things[:-1]), things[-1]]))
