"""The user's text in examples, lessons, trainings, reflections and test results."""

import sqlite3

import msgspec

from mindloft.memory.eraser import fact_of
from mindloft.memory.memories import Memory
from mindloft.store.holders import Eraser, Fact, Kind, Table, Trail, as_json, deleting, plain


def _merged_into(db: sqlite3.Connection, fact: Fact) -> list[Fact]:
    """Duplicates that reflection took away. Backups and old chats may still hold them."""
    found = db.execute("SELECT merged FROM reflections WHERE merged != '' AND instr(cites, ?)", (fact.id,))
    return [fact_of(msgspec.json.decode(body, type=Memory)) for (body,) in found]


def _adapters(db: sqlite3.Connection, trail: Trail) -> dict[str, str]:
    """Every one, since the samples that it learned from may have been deleted since."""
    query = "SELECT id FROM trainings WHERE steps OR id IN (SELECT training_id FROM adapters)"
    return {
        f"adapter:{key}": "It may have learned it, and cannot be searched." for (key,) in db.execute(query)
    }


_RATED = "'message:' || message_id"

ERASER = Eraser(
    tables=[
        Table(
            "examples",
            "'example:' || id",
            dict.fromkeys(("asked", "wanted", "unwanted"), plain),
            "id agent_id message_id route",
            copied_from=_RATED,
        ),
        Table("example_vectors", wordless="example_id vector"),
        Table("lessons", "'lesson:' || id", {"instructions": plain}, "id agent_id scores state"),
        Table("trainings", wordless="id agent_id model_id sources losses earlier_model"),
        Table("adapters", wordless="training_id gguf"),
        Table(
            "training_samples",
            "'sample:' || id",
            dict.fromkeys(("asked", "wanted", "passages", "before", "after"), plain),
            "id training_id example_id message_id document_ids",
            copied_from=_RATED,
        ),
        Table(
            "reflections",
            "'merged:' || id",
            {"merged": as_json("id", "kind", "scope", "source", "topic")},
            "id agent_id kind cites made",
        ),
        Table("exams", "'exam:' || id", {"body": as_json("id", "faculty", "model")}, "id"),
    ],
    kinds=[
        Kind("example", "Example", delete=deleting("DELETE FROM examples WHERE id = ?")),
        Kind("lesson", "Sentences in a lesson"),
        Kind("sample", "Training sample", delete=deleting("DELETE FROM training_samples WHERE id = ?")),
        Kind(
            "adapter",
            "Trained adapter of",
            "SELECT model_id FROM trainings WHERE id = ?",
            deleting("DELETE FROM trainings WHERE id = ?"),
        ),
        Kind(
            "merged", "Memory that was merged away", delete=deleting("DELETE FROM reflections WHERE id = ?")
        ),
        Kind("exam", "Answers in a cognition test"),
    ],
    duplicates=_merged_into,
    suspects=_adapters,
)
