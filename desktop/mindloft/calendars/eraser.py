"""The user's text in calendars. An event that is forgotten here stays on its server."""

from mindloft.store.holders import Eraser, Kind, Redact, Table, deleting, plain


def _lines(ical: str, redact: Redact) -> str:
    """Only the words of an event, so that what is left can still be read."""
    lines = (line.partition(":") for line in ical.split("\n"))
    worded = ("SUMMARY", "DESCRIPTION", "LOCATION", "COMMENT")
    return "\n".join(
        name + colon + (redact(value) if name.startswith(worded) else value) for name, colon, value in lines
    )


ERASER = Eraser(
    tables=[
        Table("calendars", wordless="id name kind address login password_variable problem"),
        Table(
            "events",
            "'event:' || id",
            {"ical": _lines, "title": plain},
            "id calendar_id first_day last_day href etag waiting",
        ),
        Table(
            "event_changes", "'event:' || event_id", {"before": _lines}, "event_id calendar_id after_digest"
        ),
    ],
    kinds=[
        Kind(
            "event",
            "Event",
            "SELECT coalesce(max(title), 'that was cancelled') FROM events WHERE id = ?",
            deleting("DELETE FROM events WHERE id = ?", "DELETE FROM event_changes WHERE event_id = ?"),
        )
    ],
)
