"""The user's text in suggestions. One goes with the memory or the document that it rests on."""

from mindloft.store.holders import Eraser, Kind, Table, as_json, deleting, plain

ERASER = Eraser(
    tables=[
        Table(
            "suggestions",
            "'suggestion:' || id",
            {"text": plain, "quote": plain, "source": plain, "calls": as_json("tool")},
            "id agent_id kind action state document_id memory_id",
        ),
        Table("noticed", wordless="agent_id digest"),
    ],
    kinds=[
        Kind(
            "suggestion",
            "Suggestion",
            "SELECT text FROM suggestions WHERE id = ?",
            deleting("DELETE FROM suggestions WHERE id = ?"),
        )
    ],
)
