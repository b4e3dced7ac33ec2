"""The user's text in agents and their earlier versions."""

from mindloft.store.holders import Eraser, Kind, Table, as_json, plain

TRIGGER_KEYS = ("id", "kind", "start", "rule", "zone", "happening", "tool", "allow", "folder", "pattern")
_AGENT_KEYS = ("remembering", "icon", "picture", "model", "tools_off", "calendars", "feeds", "voice")

ERASER = Eraser(
    tables=[
        Table(
            "agents",
            "'agent:' || id",
            {
                "name": plain,
                "persona": plain,
                "tone": plain,
                "greeting": plain,
                "drives": as_json(),
                "suggestions": as_json(),
                "skills": as_json("name", "path"),
                "triggers": as_json(*TRIGGER_KEYS),
            },
            " ".join(["id", *_AGENT_KEYS]),
        ),
        Table(
            "agent_versions",
            "'agent:' || agent_id",
            {"body": as_json(*TRIGGER_KEYS, *_AGENT_KEYS)},
            "agent_id",
        ),
    ],
    kinds=[Kind("agent", "Sentences in the profile or history of", "SELECT name FROM agents WHERE id = ?")],
)
