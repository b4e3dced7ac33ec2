"""The record of each cognition test: every answer, with its mark."""

import sqlite3
from statistics import fmean

import msgspec
from msgspec import Struct

from mindloft.core.errors import InputError
from mindloft.store.database import Repository, transaction

FACULTIES = ("perception", "memory", "attention", "reasoning", "anticipation")
GRADES = ("Inadequate", "Deficient", "Satisfactory", "Competent", "Proficient", "Exemplary")


class Mark(Struct):
    faculty: str
    question: str
    answer: str
    expected: str
    score: float
    grade: int | None = None
    """A person's, for an explanation. It stands in place of the rule's score."""
    first_move: bool | None = None
    """For a puzzle, whether it began with a best move."""


class Exam(Struct):
    id: str
    at: float
    agent: str
    """Empty for a bare model."""
    model: str
    questions: str
    marks: list[Mark]

    @property
    def subject(self) -> str:
        return f"{self.agent}, on {self.model}" if self.agent else f"{self.model} alone"

    @property
    def scores(self) -> dict[str, float]:
        own = {name: [each for each in self.marks if each.faculty == name] for name in FACULTIES}
        return {
            name: round(fmean(each.score if each.grade is None else each.grade / 5 for each in marks), 3)
            for name, marks in own.items()
            if marks
        }

    @property
    def first_moves(self) -> float | None:
        tried = [each.first_move for each in self.marks if each.first_move is not None]
        return round(fmean(tried), 3) if tried else None

    @property
    def graded_by(self) -> str:
        by_hand = [each.grade is not None for each in self.marks if each.faculty == "reasoning"]
        return "a rule" if not any(by_hand) else "a person" if all(by_hand) else "a person and a rule"


class Exams(Repository):
    @transaction
    def all(self, db: sqlite3.Connection) -> list[Exam]:
        """Newest first."""
        found = db.execute("SELECT body FROM exams ORDER BY rowid DESC")
        return [msgspec.json.decode(body, type=Exam) for (body,) in found]

    @transaction
    def save(self, db: sqlite3.Connection, exam: Exam) -> None:
        row = (exam.id, msgspec.json.encode(exam).decode())
        db.execute("INSERT INTO exams VALUES (?1, ?2) ON CONFLICT DO UPDATE SET body = ?2", row)

    @transaction
    def remove(self, db: sqlite3.Connection, exam: Exam) -> None:
        db.execute("DELETE FROM exams WHERE id = ?", (exam.id,))

    async def grade(self, exam: Exam, mark: Mark, grade: int) -> None:
        if mark.faculty != "reasoning" or grade not in range(len(GRADES)):
            raise InputError("Only an explanation can be graded, from 0 to 5.")
        mark.grade = grade
        await self.save(exam)
