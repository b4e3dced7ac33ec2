"""Long input of any shape costs little, and a turn does not wait for an index that it can do without."""

import pytest

from mindloft.core.events import ignore
from mindloft.foundation.encoders.encoders import Encoders
from tests.support.caps import run_capped
from tests.support.helpers import ask, run

WINDOW = """
    from PySide6.QtWidgets import QApplication, QScrollArea
    app = QApplication([])
    from mindloft.ui.chat.composer import MessageEdit
    from mindloft.ui.kit.theme import theme
    from mindloft.ui.markdown.view import MarkdownView
    theme().apply("light")

    def shown(widget):
        area = QScrollArea(widgetResizable=True)
        area.setWidget(widget)
        area.resize(600, 400)
        area.show()
        return area
"""


def test_blank_lines_do_not_stall_routing():
    work = """
        for blank in ("\\n", " \\n", "\\r\\n", "\\t\\n", "\\n\\n "):
            assert not read_signs(f"Hello{blank * 20_000}there").code
    """
    run_capped("from mindloft.workspace.routing.signs import read_signs", work, 3)


def test_unclosed_brackets_do_not_stall_the_search_for_a_game():
    work = """
        for filler in ("{", "{\\n", "{ a", '[A "', "(", "1. ", "!"):
            find_position("1. e4 e5 " + filler * 20_000)
            list(split_games("1. e4 e5 " + filler * 50_000))
    """
    setup = """
        from mindloft.coach.reading.messages import find_position
        from mindloft.coach.reading.pgn import split_games
    """
    run_capped(setup, work, 4)


def test_a_paste_with_no_space_does_not_stall_the_window():
    work = """
        from PySide6.QtCore import QMimeData
        for text in ("a" * 600_000, ") " * 100_000):
            area, pasted = shown(edit := MessageEdit("Message")), QMimeData()
            pasted.setText(text)
            edit.insertFromMimeData(pasted)
            area.grab()
            assert edit.toPlainText() == text
    """
    run_capped(WINDOW, work, 6)


@pytest.mark.slow
def test_a_reply_of_endless_markup_does_not_stall_the_window():
    work = """
        wide = "|a" * 200 + "\\n" + "|-" * 200 + "\\n" + "a\\n" * 300
        for text in ("```\\na\\n```\\n" * 5000, wide, "![" * 100_000, "a" * 200_000):
            area = shown(view := MarkdownView())
            view.show_text(text)
            area.grab()
    """
    run_capped(WINDOW, work, 10)


@pytest.fixture
def ledger(tmp_path):
    rows = [f"{number},parcel,Leeds" for number in range(20_000)]
    rows[12_345] = "12345,harpsichord,Quimper"
    (path := tmp_path / "ledger.csv").write_text("\n".join(["id,item,town", *rows]))
    return path


@pytest.fixture
def few_embeddings(monkeypatch):
    """Fails a turn that embeds more than a few of the ledger's 1,000 passages."""
    embed, passages = Encoders.embed, []

    async def counted(self, name, texts, **options):
        passages.extend(text for text in texts if text.startswith("ledger: "))
        assert len(passages) < 64
        return await embed(self, name, texts, **options)

    monkeypatch.setattr(Encoders, "embed", counted)


@pytest.mark.usefixtures("encoders", "few_embeddings")
async def test_a_turn_does_not_wait_for_an_interrupted_docs_add(mind, scripted, ledger):
    await mind.long_term.intake.read(await mind.long_term.shelves.add(ledger, ""), ignore)
    greeted = await ask(mind, "Good morning!")
    assert (greeted.reply.status, greeted.reply.text) == ("done", "I see.")
    assert "not everything was searched" in greeted.reply.notices[0]
    await ask(mind, "According to my files, where did the harpsichord go?")
    (found,) = await mind.long_term.search.search("harpsichord", [""], 1, ignore)
    assert "Quimper" in found.passage.text


@pytest.mark.usefixtures("encoders", "few_embeddings")
async def test_a_sum_over_an_attached_table_needs_no_index(mind, scripted, ledger):
    scripted.script = ["SELECT COUNT(*) FROM t WHERE town = 'Quimper'"]
    turn = await ask(mind, "How many rows have the town Quimper?", attach=[ledger])
    assert (turn.reply.status, turn.reply.notices) == ("done", ())
    assert "**1**" in turn.reply.text
    assert len(await run(mind, "docs list")) == 1
