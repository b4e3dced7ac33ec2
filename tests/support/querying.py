"""Putting a question to tables, with a scripted model that writes the queries."""

import re

import openpyxl

from tests.support.helpers import ask, run


def figures(text):
    return re.findall(r"\*\*\D?(-?\d[\d,.]*)[ A-Z%]*\*\*", text)


def saved(folder, name, content):
    """CSV text, a workbook's sheets, or a file that is already there."""
    if isinstance(content, str):
        (path := folder / f"{name}.csv").write_text(content, encoding="utf-8")
    elif isinstance(content, dict):
        book = openpyxl.Workbook()
        for title, rows in content.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        book.save(path := folder / f"{name}.xlsx")
    else:
        path = content
    return path


class Querying:
    def __init__(self, mind, server, folder):
        self.mind, self.server, self.folder = mind, server, folder
        self.added = 0

    async def add(self, *files):
        for content in files:
            self.added += 1
            await run(self.mind, "docs add", path=[str(saved(self.folder, f"file-{self.added}", content))])

    async def reply(self, question, *written, chat=None):
        self.server.script = list(written)
        reply = (await ask(self.mind, question, chat)).reply
        assert not self.server.script
        return reply

    async def text(self, question, *written):
        return (await self.reply(question, *written)).text
