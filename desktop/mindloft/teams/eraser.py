"""The user's text in teams and their runs."""

from mindloft.drives.eraser import GOAL_KEYS
from mindloft.store.holders import Eraser, Kind, Table, as_json, deleting, plain

_TEAM_KEYS = ("id", "form", "agents", "folders", "world")
_RUN = "'run:' || run_id"

ERASER = Eraser(
    tables=[
        Table("teams", "'team:' || id", {"body": as_json(*_TEAM_KEYS)}, "id"),
        Table("team_runs", "'run:' || id", {"body": as_json(*_TEAM_KEYS, *GOAL_KEYS)}, "id chat_id"),
        Table("team_messages", _RUN, {"text": plain}, "run_id sender receiver"),
        Table("team_plans", _RUN, dict.fromkeys(("task", "observation", "plan"), plain), "run_id scope"),
    ],
    kinds=[
        Kind(
            "team",
            "Team",
            "SELECT json_extract(body, '$.name') FROM teams WHERE id = ?",
            deleting("DELETE FROM teams WHERE id = ?"),
        ),
        Kind(
            "run",
            "Run of the team",
            "SELECT json_extract(body, '$.team.name') FROM team_runs WHERE id = ?",
            deleting("DELETE FROM team_runs WHERE id = ?"),
        ),
    ],
)
