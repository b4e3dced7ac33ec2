"""The cognition test: run it, compare two results, read the answers, and grade the explanations."""

from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from mindloft.core.events import Emit
from mindloft.learning.cognition.examiner import USUAL_QUESTIONS
from mindloft.learning.cognition.exams import FACULTIES, GRADES, Exam, Mark
from mindloft.learning.school import School
from mindloft.ui.chat.header import usable_models
from mindloft.ui.kit import dialogs
from mindloft.ui.kit.controls import Choice, button, column, fill, form, frame, label, row
from mindloft.ui.kit.fields import check_box, number_box
from mindloft.ui.kit.panels import Fold, card
from mindloft.ui.kit.table import table_view
from mindloft.ui.learning.radar import Radar
from mindloft.ui.learning.tab import Tab


class CognitionTab(Tab):
    def __init__(self, school: School) -> None:
        super().__init__(school)
        self._model, self._count = (
            Choice("Model to test", lambda _: None),
            number_box("Questions on each ability", USUAL_QUESTIONS),
        )
        self._bare = check_box("Test the model alone, without the agent's instructions, memory or tools")
        self._first, self._second = Choice("Result", self.refresh), Choice("Compare with", self.refresh)
        self._chart, self._answers = column(), column()
        self._answered: str | None = None
        start = button(
            "Start the test",
            lambda: self.activity.start("Getting ready", partial(self._sit, None)),
            "primary",
        )
        cosmic = button("Use question files…", lambda: self.run(self._choose_data()))
        about = (
            "It tests five abilities, mostly with chess: perception (reading a board), memory, attention, "
            "reasoning (explaining a move) and anticipation (planning ahead). "
            "The test neither sees nor changes your own data."
        )
        setup = card(
            label(about, "muted", wrap=True),
            form({"Model": self._model, "Questions on each ability": self._count}),
            self._bare,
            row(start, cosmic, None),
        )
        self._results = card(
            form({"Result": self._first, "Compare with": self._second}), self._chart, self._answers
        )
        self._results.hide()
        self.setLayout(column(setup, self.activity, self._results, gap=2))

    async def reload(self) -> None:
        models = [(each.name, each.id) for each in usable_models(self.school.foundation.pool)]
        self._model.offer([("The agent's own", ""), *models], self._model.currentData())
        exams = {each.id: each for each in await self.school.examiner.exams.all()}
        named = [
            (f"{e.subject}, {e.questions} questions, {datetime.fromtimestamp(e.at):%d %b %H:%M}", e.id)
            for e in exams.values()
        ]
        self._results.setVisible(bool(exams))
        beside = self._second.currentData() if self._second.count() else next(iter(list(exams)[1:]), "")
        self._first.offer(named, self._first.currentData())
        self._second.offer([("Nothing", ""), *named], beside)
        if shown := [
            exams[key] for key in (self._first.currentData(), self._second.currentData()) if key in exams
        ]:
            rows = [
                (name.capitalize(), *(f"{e.scores[name]:.2f}" if name in e.scores else "" for e in shown))
                for name in FACULTIES
            ]
            note = (
                f"Scores run from 0 to 1. Reasoning was graded by {shown[0].graded_by}. Automatic grading "
                "sees only obvious errors, so it gives an explanation at most 4 out of 5."
            )
            table = table_view("Scores", ("Ability", *(each.subject for each in shown)), rows)
            fill(
                self._chart,
                [
                    Radar(FACULTIES, [(e.subject, e.scores) for e in shown]),
                    table,
                    label(note, "small", wrap=True),
                ],
            )
            if self._answered != shown[0].id:
                self._answered = shown[0].id
                fill(self._answers, self._details(shown[0]))

    def _details(self, exam: Exam) -> list[QWidget]:
        rows = [
            (e.faculty, f"{e.score:.2f}", e.expected, e.answer, e.question)
            for e in exam.marks
            if e.faculty != "reasoning"
        ]
        explanations = [self._explanation(exam, each) for each in exam.marks if each.faculty == "reasoning"]
        return [
            Fold(
                "The answers",
                table_view("Answers", ("Ability", "Score", "Right answer", "Its answer", "Question"), rows),
            ),
            Fold("Grade the explanations yourself", frame("", column(*explanations, gap=2))),
        ]

    def _explanation(self, exam: Exam, mark: Mark) -> QWidget:
        def graded(grade: object) -> None:
            if isinstance(grade, int):
                self.run(self.school.examiner.exams.grade(exam, mark, grade))

        grade = Choice("Your grade", graded)
        by_rule = [(f"Automatic grade: {round(mark.score * 5)}", "")] * (mark.grade is None)
        grade.offer([*by_rule, *((f"{n}: {name}", n) for n, name in enumerate(GRADES))], mark.grade)
        texts = (
            label(mark.question, "small", wrap=True),
            label(mark.answer, wrap=True),
            label(f"On the board: {mark.expected}", "small", wrap=True),
        )
        return frame("", column(*texts, row(grade, None), gap=0.5))

    async def _choose_data(self) -> None:
        for folder in await dialogs.choose_paths(
            self, "Choose the folder of CoSMIC question files", folder=True
        ):
            self.activity.start("Getting ready", partial(self._sit, folder))

    async def _sit(self, data: Path | None, emit: Emit) -> None:
        agent = await self.agent()
        caller = self.school.caller(agent, emit)
        caller = replace(
            caller, model=self.school.foundation.pool.get(self._model.currentData() or "") or caller.model
        )
        await self.school.examiner.examine(
            None if self._bare.isChecked() else agent, caller, self._count.value(), data
        )
        self._first.clear()
        self._second.clear()
        self.refresh()
