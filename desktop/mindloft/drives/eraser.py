"""The user's text in reminders, the Inbox, goals and workflows."""

import json
import sqlite3

from mindloft.agents.eraser import TRIGGER_KEYS
from mindloft.store.holders import (
    MEMORY_TOOLS,
    Eraser,
    Kind,
    Table,
    Trail,
    as_json,
    deleting,
    plain,
    redact_json,
)

GOAL_KEYS = ("id", "chat_id", "state", "tool", "kind", "verdict", "test", "effects", "allow", "chain")


def _follow(db: sqlite3.Connection, trail: Trail) -> None:
    """A task that stored or looked up a fact loses it. The rest of its goal stays."""
    for goal_id, body in db.execute("SELECT id, body FROM goals").fetchall():
        goal = json.loads(body)
        for task in goal["tasks"]:
            if task["tool"] in MEMORY_TOOLS:
                task.update(redact_json(task, trail.wording.restated, (*GOAL_KEYS, "name", "uses")))
                _redact_value(db, goal_id, task["id"], trail)
        if goal != json.loads(body):
            db.execute(
                "UPDATE goals SET body = ? WHERE id = ?", (json.dumps(goal, ensure_ascii=False), goal_id)
            )


def _redact_value(db: sqlite3.Connection, goal_id: str, task_id: str, trail: Trail) -> None:
    where = "WHERE goal_id = ? AND task_id = ?"
    for (text,) in db.execute(f"SELECT text FROM goal_values {where}", (goal_id, task_id)).fetchall():
        if (redacted := trail.wording.restated(text)) != text:
            db.execute(f"UPDATE goal_values SET text = ? {where}", (redacted, goal_id, task_id))


ERASER = Eraser(
    tables=[
        Table("reminders", "'reminder:' || id", {"body": as_json(*TRIGGER_KEYS)}, "id agent_id kind"),
        Table(
            "trigger_states",
            "'trigger:' || id",
            {"body": as_json(*TRIGGER_KEYS, "done_until", "seen")},
            "id",
        ),
        Table(
            "inbox",
            "'inbox:' || id",
            {"title": plain, "text": plain},
            "id agent_id trigger_id chain chat_id message_id rings",
        ),
        Table("goals", "'goal:' || id", {"body": as_json(*GOAL_KEYS)}, "id chat_id state"),
        Table("goal_values", "'goal:' || goal_id", {"text": plain}, "goal_id task_id"),
        Table("workflows", "'workflow:' || name", {"body": as_json("tool", "test")}, "name"),
    ],
    kinds=[
        Kind("reminder", "Reminder", delete=deleting("DELETE FROM reminders WHERE id = ?")),
        Kind("trigger", "Phrases that a trigger last listened for"),
        Kind(
            "inbox",
            "Result in Today",
            "SELECT title FROM inbox WHERE id = ?",
            deleting("DELETE FROM inbox WHERE id = ?"),
        ),
        Kind(
            "goal",
            "Goal",
            "SELECT json_extract(body, '$.text') FROM goals WHERE id = ?",
            deleting("DELETE FROM goals WHERE id = ?"),
        ),
        Kind("workflow", "Workflow", "SELECT ?", deleting("DELETE FROM workflows WHERE name = ?")),
    ],
    follow=_follow,
)
