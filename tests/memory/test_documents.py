import json
import sqlite3
from contextlib import closing

import psutil
import pypdfium2
import pytest

from mindloft.core.events import ignore
from mindloft.core.thought import Section
from mindloft.workspace.answers.documents import NOT_IN_FILES
from mindloft.workspace.answers.totals import files_meant
from tests.memory.test_tables import STATEMENT
from tests.support.helpers import (
    ask,
    cli,
    cli_json,
    files_holding,
    run,
    start_cli,
    visible,
    wait_for,
    write_pdf,
)
from tests.support.reading import FILES

pytestmark = pytest.mark.usefixtures("encoders")

ENDS = "The lease ends on 31 March 2027."


@pytest.fixture
def files(tmp_path):
    (folder := tmp_path / "my files").mkdir()
    return folder


@pytest.fixture
def lease(files):
    return write_pdf(
        files / "lease.pdf",
        ["The tenant is Ana Silva.", "The rent is 900 euros a month."],
        ["No pets are allowed.", ENDS],
    )


async def states(mind):
    return {each["file"]: each["state"] for each in await run(mind, "docs list")}


async def test_an_answer_cites_file_and_page_with_a_quote_copied_by_code(mind, scripted, lease):
    await run(mind, "docs add", path=str(lease))
    scripted.script = ["Your lease finishes on March 31, 2027."]
    reply = (await ask(mind, "When does my lease end?")).reply
    assert (reply.route, reply.notices) == ("documents", ())
    assert [(each.file, each.page, each.quote) for each in reply.sources] == [("lease.pdf", 2, ENDS)]


@pytest.mark.parametrize(
    "said", ["NONE", "The passages do not say.", "It ends at Christmas 2031, in Narnia."]
)
async def test_when_the_files_do_not_bear_an_answer_out_it_is_declined_or_labelled(
    mind, scripted, lease, said
):
    await run(mind, "docs add", path=str(lease))
    scripted.script = [said, said]
    scripted.default = lambda request: (
        said if "Passages from" in str(request["messages"]) else "Many can talk."
    )
    strict = (await ask(mind, "When does my lease end?", "a", sources_only=True)).reply
    close = (await ask(mind, "When does my lease end?", "b")).reply
    far = (await ask(mind, "According to my lease, are parrots allowed?", "c")).reply
    open_ended = (await ask(mind, "Can parrots talk?", "d", attach=[lease])).reply
    assert (strict.text, strict.sources) == (far.text, far.sources) == (NOT_IN_FILES, ())
    assert close.text == f"I found no sure answer. The closest is: “{ENDS}”"
    assert open_ended.text == f"{NOT_IN_FILES} From general knowledge, unchecked:\n\nMany can talk."


async def test_general_knowledge_on_a_subject_that_the_files_treat_is_labelled(mind, scripted, files):
    (files / "normans.txt").write_text("Hervé served as a Byzantine general in the 1050s.")
    await run(mind, "docs add", path=str(files))
    scripted.default = lambda request: "NONE" if "Passages from" in str(request["messages"]) else "In 1071."
    reply = (await ask(mind, "When did Hervé fight the Turks, and where was he born and buried?")).reply
    assert reply.text == f"{NOT_IN_FILES} From general knowledge, unchecked:\n\nIn 1071."


async def test_a_list_from_many_files_says_how_many_it_drew_on(mind, scripted, files):
    due = "The deadline for the tax return is 20 May."
    (files / "tax.txt").write_text(due)
    (files / "tea.txt").write_text("The kitchen has run out of tea.")
    await run(mind, "docs add", path=str(files))
    scripted.default = lambda request: "NONE" if "parrot" in str(request["messages"]) else due
    some = (await ask(mind, "List every deadline in my documents.", "a")).reply
    none = (await ask(mind, "Name every parrot in my documents.", "b")).reply
    assert [each.quote for each in some.sources] == [due]
    assert "draws on 1 of your 2 files. To have every file read" in some.notices[0]
    assert none.text.startswith("A search of your files found none. To have every file read")


async def test_what_the_model_adds_to_a_cited_answer_is_pointed_out(mind, scripted, lease):
    await run(mind, "docs add", path=str(lease))
    scripted.script = [f"{ENDS} Landlords usually want 90 days of notice."] * 2
    notices = " ".join((await ask(mind, "When does my lease end?", "a")).reply.notices)
    assert "Landlords usually" in notices
    assert "Check 90" in notices
    assert (await ask(mind, "When does my lease end?", "b", sources_only=True)).reply.text == ENDS


async def test_an_unrelated_question_reads_no_passages(mind, scripted, lease):
    await run(mind, "docs add", path=str(lease))
    assert (await ask(mind, "Who painted the Mona Lisa?", sources_only=True)).trace.calls == []
    turn = await ask(mind, "Who painted the Mona Lisa?")
    assert all(span.segment.section is not Section.PASSAGES for span in turn.trace.calls[0].spans)
    assert (turn.reply.route, turn.reply.notices) == ("chat", ())


async def test_a_fact_told_later_corrects_a_document(mind, scripted, lease):
    await run(mind, "docs add", path=str(lease))
    await ask(mind, "Remember that the lease ends on 30 June 2028.", "a")
    await ask(mind, "When does the lease end?", "b")
    assert "2028" in scripted.sent()[-1][1]
    assert "31 March 2027" not in scripted.sent()[-1][1]


async def test_an_attachment_comes_first_in_its_chat_and_stays_there_unless_kept(
    mind, scripted, lease, files, folders
):
    await run(mind, "docs add", path=str(lease))
    (draft := files / "draft.txt").write_text("The lease ends on 1 May 2030, says Quokka Lettings.")
    scripted.script = ["On 1 May 2030."]
    assert (await ask(mind, "When does the lease end?", "a", attach=[draft])).reply.sources[
        0
    ].file == "draft.txt"
    await ask(mind, "When does the lease end?", "b")
    assert "2030" not in str(scripted.requests[1:])
    await run(mind, "chats delete", name="a")
    assert not files_holding(folders.home, "Quokka")
    await ask(mind, "Hello", "c", attach=[draft])
    await ask(mind, "Keep this file", "c")
    await run(mind, "chats delete", name="c")
    assert (await run(mind, "docs search", text="Quokka"))["hits"][0]["file"] == "draft.txt"


async def test_old_passages_leave_the_context_before_any_turn_does(mind, scripted, files):
    (files / "a.txt").write_text(
        "\n\n".join(
            f"Ferry {n} leaves at dawn. " + "The ferry crew polish the ferry. " * 16 for n in range(3)
        )
    )
    await run(mind, "docs add", path=str(files / "a.txt"))
    scripted.default = lambda _: "The ferry leaves at dawn."
    while not scripted.requests or "polish" in scripted.sent()[1][1]:
        turn = await ask(mind, "When does the ferry leave?")
    assert len(scripted.sent()) == len(await visible(mind)) > 6
    assert turn.reply.sources


async def test_a_watched_folder_stays_in_step_and_an_unplugged_one_is_only_unavailable(
    mind, files, tmp_path, folders
):
    for name in ("a.txt", "b.md", "c.txt", ".hidden.txt", "server.pem", "photo.png"):
        (files / name).write_text(f"The wombat note called {name}")
    (files / "loop").symlink_to(files)
    (tmp_path / "outside.txt").write_text("Not theirs to read")
    (files / "link.txt").symlink_to(tmp_path / "outside.txt")
    assert "3 files" in (await ask(mind, f"Add {files} to my documents")).reply.text
    (files / "a.txt").write_text("Now about numbats")
    (files / "b.md").unlink()
    (files / "new.txt").write_text("A quokka")
    await run(mind, "docs remove", name="c.txt")
    await mind.long_term.catch_up(ignore)
    assert await states(mind) == {"a.txt": "ready", "new.txt": "ready"}
    assert not files_holding(folders.home, "wombat")
    files.rename(tmp_path / "unplugged")
    assert set((await states(mind)).values()) == {"unavailable"}
    assert (await run(mind, "docs search", text="numbats"))["hits"][0]["text"] == "Now about numbats"
    (tmp_path / "unplugged").rename(files)
    assert set((await states(mind)).values()) == {"ready"}


async def test_a_table_question_is_computed_and_its_rows_are_not_shown_to_the_model(mind, scripted, files):
    (files / "bank.csv").write_text(STATEMENT)
    scripted.script = ["SELECT SUM(spent) FROM t WHERE category = 'groceries'"]
    turn = await ask(mind, "How much did I spend on groceries?", attach=[files / "bank.csv"])
    assert ("**£120.00**" in turn.reply.text, len(turn.reply.widgets[0].rows)) == (True, 3)
    assert "Tesco Express" in turn.reply.sources[0].quote
    assert "Tesco" not in str(scripted.requests)
    scripted.script = ["SELECT SUM(spent) FROM t WHERE category = 'housing'", "a home: Rent"]
    turn = await ask(mind, "How much did I spend on housing?", "other", attach=[files / "bank.csv"])
    assert ("**£1,200.00**" in turn.reply.text, "to mean Rent" in turn.reply.text) == (True, True)


async def test_a_total_over_thirteen_small_files_uses_them_all(mind, files):
    for number in range(1, 14):
        (files / f"invoice-{number}.txt").write_text(
            f"Invoice {number}, due 3 May 2026\nAmount: ${number * 10}.50\n"
        )
    (files / "invoice-blank.txt").write_text("Invoice to follow.")
    (files / "wishlist.txt").write_text("A bike for $500.")
    await run(mind, "docs add", path=str(files))
    reply = (await ask(mind, "What is the total of all my invoices?")).reply
    assert reply.text.startswith("The total is **$916.50**, from 13 of 14 matching files.")
    assert len(reply.sources) == len(reply.widgets[0].rows) == 13
    small = await mind.long_term.documents.short_texts([""], 1000)
    for question, count in (
        ("Add up the 13 invoices", 14),
        ("Total of my receipts?", 15),
        ("The total on the May invoice?", 0),
    ):
        assert len(files_meant(question, small)) == count


async def test_a_summary_covers_every_page_with_the_wait_estimated_and_is_cached(mind, scripted, files):
    write_pdf(
        files / "report.pdf",
        *([f"Line {line} of page{page}x tells of the harbour." for line in range(40)] for page in range(6)),
    )
    await run(mind, "docs add", path=str(files / "report.pdf"))
    events = []
    mind.stream.changed.listen(lambda turn: turn.events.listen(events.append))
    first = await ask(mind, "Summarise the report", "a")
    assert all(
        f"Line {line} of page{page}x" in str(scripted.requests) for line in range(40) for page in range(6)
    )
    assert any(" left" in getattr(event, "text", "") for event in events)
    assert "**Overall.**" in first.reply.text
    second = await ask(mind, "Give me a summary of report.pdf", "b")
    assert (second.reply.text, second.trace.calls) == (first.reply.text, [])


@pytest.mark.slow
async def test_what_was_left_out_is_listed_until_the_file_loses_it(mind, files):
    (path := files / "lease.rtf").write_bytes((FILES / "lease.rtf").read_bytes())
    assert [added["left_out"] for added in await run(mind, "docs add", path=str(files))] == [["1 picture"]]
    assert [listed["left_out"] for listed in await run(mind, "docs list")] == [["1 picture"]]
    path.write_bytes(rb"{\rtf1 Only words.}")
    assert [added["left_out"] for added in await run(mind, "docs add", path=str(files))] == [[]]


def test_a_good_a_truncated_and_a_scanned_pdf_and_a_windows_csv(files, lease, tmp_path):
    (files / "cut.pdf").write_bytes(lease.read_bytes()[:600])
    original = pypdfium2.PdfDocument(
        write_pdf(tmp_path / "o.pdf", ["The boiler warranty runs for seven years."])
    )
    original[0].render(scale=2).to_pil().rotate(180).save(files / "scan.pdf")
    (files / "people.csv").write_bytes("Name;Stadt\r\nMüller;Köln\r\n".encode("cp1252"))
    errors = {each["file"]: each["error"] for each in cli_json("docs", "add", files, tmp_path / "gone.txt")}
    assert [name for name, error in errors.items() if error] == ["cut.pdf", "gone.txt"]
    assert "cut.pdf cannot be read: it is damaged" in errors["cut.pdf"]
    found = cli(
        "docs", "search", "--batch", "-", input='{"text": "Köln", "k": 1}\n{"text": "boiler warranty"}'
    )
    assert found.stderr == ""
    city, scan = (json.loads(line)["hits"][0] for line in found.stdout.splitlines())
    assert (city["file"], city["text"]) == ("people.csv", "Name: Müller; Stadt: Köln")
    assert (scan["file"], scan["page"], "seven years" in scan["text"]) == ("scan.pdf", 1, True)


def test_killing_the_app_while_it_indexes_loses_nothing(files, folders):
    for number in range(40):
        (files / f"{number}.txt").write_text(
            f"Locker {number} holds item{number}x. " + "Nothing else of note is kept here. " * 60
        )

    def some_are_read():
        with closing(sqlite3.connect(folders.database)) as db:
            return db.execute("SELECT count(*) FROM documents WHERE state = 'ready'").fetchone()[0]

    cli_json("chats", "list")
    with start_cli("docs", "add", files) as process:
        wait_for(some_are_read)
        workers = psutil.Process(process.pid).children()
        process.kill()
    wait_for(lambda: not any(each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in workers))
    queries = "\n".join(json.dumps({"text": f"item{number}x", "k": 1}) for number in (0, 9, 39))
    found = cli("docs", "search", "--batch", "-", input=queries).stdout.splitlines()
    assert [json.loads(line)["hits"][0]["file"] for line in found] == ["0.txt", "9.txt", "39.txt"]
    assert [each["state"] for each in cli_json("docs", "list")] == ["ready"] * 40
