"""A local model that says what a test tells it to, for the code that a scripted server never reaches.

A reply that the request's grammar does not allow fails its turn, as does a call with no reply left.
"""

import json
from dataclasses import dataclass
from pathlib import Path

WORKER = "tests.support.scripted_worker"


@dataclass(frozen=True)
class Call:
    prompt: str
    output: str
    read: int
    """The prompt's tokens that were not in the cache."""


@dataclass(frozen=True)
class ScriptedEngine:
    folder: Path

    def says(self, *replies):
        (self.folder / "script.json").write_text(json.dumps(replies), "utf-8")

    @property
    def unsaid(self):
        return json.loads((self.folder / "script.json").read_text("utf-8"))

    @property
    def calls(self):
        log = self.folder / "calls.jsonl"
        lines = log.read_text("utf-8").splitlines() if log.exists() else []
        return [Call(**json.loads(line)) for line in lines]
