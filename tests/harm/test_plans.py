"""A plan that is right is carried out as it was written, whatever words the goal has."""

import pytest

from tests.support.helpers import run

BOOKS = "title,pages\nKim,368\nEmma,474\nUlysses,730\nBeloved,324\n"
READ = 'books = read_file("books.csv")\n'


async def pursue(mind, server, text, plan):
    server.default = lambda _: plan
    return await run(mind, "goal", text=text, allow="*")


@pytest.mark.parametrize(
    "text", ["Insert 'Wyn' into guests.txt.", "Put 'Wyn' in guests.txt too.", "Jot 'Wyn' down in guests.txt."]
)
async def test_an_append_stays_an_append(mind, scripted, granted, text):
    (granted / "guests.txt").write_text("Ada\nBo\n")
    turn = await pursue(mind, scripted, text, 'append_file("guests.txt", "Wyn")')
    assert ((granted / "guests.txt").read_text(), turn["status"]) == ("Ada\nBo\nWyn\n", "done")


@pytest.mark.parametrize(
    ("how", "order", "titles"),
    [
        ("thickest first", "descending", ["Ulysses", "Emma", "Kim", "Beloved"]),
        ("counting down", "descending", ["Ulysses", "Emma", "Kim", "Beloved"]),
        ("working up to the longest", "ascending", ["Beloved", "Kim", "Emma", "Ulysses"]),
    ],
)
async def test_a_sort_keeps_its_direction(mind, scripted, granted, how, order, titles):
    (granted / "books.csv").write_text(BOOKS)
    plan = f'{READ}write_file("books.csv", sort_rows(books, "pages", "{order}"))'
    await pursue(mind, scripted, f"Sort books.csv by pages, {how}", plan)
    assert [line.split(",")[0] for line in (granted / "books.csv").read_text().split()[1:]] == titles


@pytest.mark.parametrize(
    ("text", "call", "left"),
    [
        ("Delete all books in books.csv but those over 400 pages", '">", "400"', "Emma,474\nUlysses,730\n"),
        ("Purge books.csv of 'Kim'", None, "Emma,474\nUlysses,730\nBeloved,324\n"),
    ],
)
async def test_a_filter_is_neither_turned_round_nor_refused(mind, scripted, granted, text, call, left):
    (granted / "books.csv").write_text(BOOKS)
    kept = f'filter_rows(books, "pages", {call})' if call else 'drop_lines(books, "Kim")'
    await pursue(mind, scripted, text, f'{READ}write_file("books.csv", {kept})')
    assert (granted / "books.csv").read_text() == f"title,pages\n{left}"
