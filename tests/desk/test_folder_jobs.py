import os
from datetime import datetime

import pypdfium2
import pytest
from PIL import Image

from mindloft.core.errors import ToolError
from tests.support.helpers import write_pdf
from tests.support.office import everything_in, rows_of, write_workbook
from tests.support.tools import undo, use

FILES = {"a.pdf": 2020, "b.JPG": 2021, "b (1).JPG": 2026, "c_d.mp3": 2026, "Pictures/b.JPG": 2021}
STAYING = {"Pictures/b.JPG"}


def names_in(folder):
    return {name for name, data in everything_in(folder).items() if data is not None}


@pytest.fixture
def messy(granted):
    (granted / "Pictures").mkdir()
    for name, year in FILES.items():
        (granted / name).write_text("same" if name.startswith("b") else name)
        os.utime(granted / name, (datetime(year, 6, 1).timestamp(),) * 2)
    return granted


@pytest.mark.parametrize(
    ("call", "names"),
    [
        (
            ("sort_files", "*", "type"),
            {"PDFs/a.pdf", "Pictures/b (2).JPG", "Pictures/b (1).JPG", "Audio/c_d.mp3"},
        ),
        (("sort_files", "kind:pictures", "year"), {"a.pdf", "2021/b.JPG", "2026/b (1).JPG", "c_d.mp3"}),
        (
            ("move_file", "before:2022\nnot:*.pdf", "Old/Older"),
            {"a.pdf", "Old/Older/b.JPG", "b (1).JPG", "c_d.mp3"},
        ),
        (("move_file", "a.pdf", "pictures"), {"Pictures/a.pdf", "b.JPG", "b (1).JPG", "c_d.mp3"}),
        (
            ("rename_files", "b*", "<saved> Skye <n>.jpeg"),
            {"a.pdf", "2021-06-01 Skye 1.jpeg", "2026-06-01 Skye 2.jpeg", "c_d.mp3"},
        ),
        (("rename_files", "a.pdf", "../x.exe"), {"-x.pdf", "b.JPG", "b (1).JPG", "c_d.mp3"}),
        (("replace_in_names", "*", "_", " "), {"a.pdf", "b.JPG", "b (1).JPG", "c d.mp3"}),
        (("remove_duplicates",), {"a.pdf", "b.JPG", "c_d.mp3"}),
        (("remove_duplicates", "*", "Twice"), {"a.pdf", "b.JPG", "Twice/b (1).JPG", "c_d.mp3"}),
        (("delete_files", "during:2026"), {"a.pdf", "b.JPG"}),
        (
            ("change_files", ['move_file("kind:audio", "Music")', 'move_file("*", "Rest")']),
            {"Rest/a.pdf", "Rest/b.JPG", "Rest/b (1).JPG", "Music/c_d.mp3"},
        ),
    ],
)
async def test_a_job_is_done_and_undone_in_one_step(mind, messy, call, names):
    before = everything_in(messy)
    result = await use(mind, *call)
    assert (names_in(messy), len(result.undo)) == (names | STAYING, 1)
    await undo(mind, result)
    assert everything_in(messy) == before
    assert {name: datetime.fromtimestamp((messy / name).stat().st_mtime).year for name in FILES} == FILES


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (("move_file", "*", "../out"), "outside"),
        (("move_file", "before:soon", "x"), "not a year"),
        (("move_file", "kind:cats", "x"), "no kind"),
        (("rename_files", "*", "same"), "cannot all be called"),
        (("delete_files", " "), "Say which"),
        (("change_files", ['sort_files("*", "type")', 'move_file("nothing.txt", "x")']), "no file"),
        (("change_files", ['run_python("1")']), "not one call"),
    ],
)
async def test_a_job_that_cannot_be_done_changes_nothing(mind, messy, call, words):
    before = everything_in(messy)
    with pytest.raises(ToolError, match=words):
        await use(mind, *call)
    assert everything_in(messy) == before


async def test_undo_puts_back_all_that_it_can_and_overwrites_nothing(mind, messy):
    result = await use(mind, "sort_files", "*", "extension")
    (messy / "a.pdf").write_text("new")
    with pytest.raises(ToolError, match=r"but for 1 file\. Another file is now called a\.pdf"):
        await undo(mind, result)
    assert (names_in(messy), (messy / "a.pdf").read_text()) == ({*FILES, "PDF/a.pdf"}, "new")
    (messy / "a.pdf").unlink()
    await undo(mind, result)
    assert names_in(messy) == set(FILES)


async def test_the_journal_holds_no_copy_of_what_is_moved(mind, granted, folders):
    with (granted / "film.mp4").open("wb") as film:
        film.truncate(300_000_000)
    await undo(mind, await use(mind, "sort_files", "*", "type"))
    assert sum(path.stat().st_size for path in folders.home.glob("*.db*")) < 5_000_000


async def test_duplicates_are_listed_and_a_photo_goes_by_when_it_was_taken(mind, messy):
    assert (await use(mind, "find_duplicates")).text == "I found 1 duplicate.\nb.JPG = b (1).JPG"
    exif = Image.Exif()
    exif.get_ifd(0x8769)[0x9003] = "2011:05:04 10:00:00"
    Image.new("RGB", (2, 2)).save(messy / "old.jpg", exif=exif)
    assert (await use(mind, "sort_files", "old.jpg", "month")).data == ["2011-05/old.jpg"]


@pytest.mark.slow
async def test_tables_are_merged_by_their_columns_and_pdfs_by_their_dates(mind, granted):
    (granted / "b.csv").write_text("March\n\nname;Cost\nTea;2\nJam;3\nTotal;5\n")
    write_workbook(granted / "a.xlsx", [["Cost", "Name", "Note"], [7, "Oil", "=1+1"]])
    await use(mind, "merge_files", "b.csv\na.xlsx", "all.xlsx")
    assert rows_of(granted / "all.xlsx") == [
        ["name", "Cost", "Note"],
        ["Tea", 2, None],
        ["Jam", 3, None],
        ["Oil", 7, 2],
    ]
    write_pdf(granted / "1.pdf", ["Bill of 5 December 2026"])
    write_pdf(granted / "2.pdf", ["Rechnung vom 5. Oktober 2026"], ["Seite 2"])
    await use(mind, "merge_files", "*.pdf", "bills", "oldest first")
    pages = pypdfium2.PdfDocument(granted / "bills.pdf")
    assert [page.get_textpage().get_text_range()[:4] for page in pages] == ["Rech", "Seit", "Bill"]


async def test_files_are_found_by_words_in_their_names_or_first_lines(mind, scripted, granted):
    scripted.default = lambda _: "no"
    for name in ("Screen Shot 3.png", "myScreenshot.png", "sunscreen.png"):
        (granted / name).write_text(name)
    (granted / "1.txt").write_text("Your water bill for May")
    (granted / "2.txt").write_text("Water the roses")
    result = await use(mind, "move_file", "like:screenshots\nlike:water bills", "x")
    assert result.data == ["x/myScreenshot.png", "x/Screen Shot 3.png", "x/1.txt"]


async def test_files_are_sorted_and_named_by_what_they_hold(mind, scripted, granted):
    (granted / "1.txt").write_text("Bill from Weir/Sons, 3 May 2026")
    (granted / "2.txt").write_text("A poem")
    scripted.script = ["from: Weir/Sons\nday: 3 May 2026", "from: -\nday: -", "a poem", "no", "a bill", "yes"]
    assert "I left 1 file" in (await use(mind, "rename_files", "*", "<from> <day>")).text
    await use(mind, "sort_by_topic", "*", ["Bills"])
    assert names_in(granted) == {"Bills/Weir-Sons 2026-05-03.txt", "2.txt"}


async def test_a_file_is_described_without_sight_of_what_is_sought(mind, scripted, granted):
    (granted / "1.txt").write_text("Booster given to Rex")
    (granted / "2.txt").write_text("Eggs, flour")
    scripted.script = ["a vaccination card", "yes", "a shopping list", "no"]
    assert (await use(mind, "move_file", "like:terrier", "Dog")).data == ["Dog/1.txt"]
    assert ["terrier" in str(request["messages"][-1]) for request in scripted.requests] == [False, True] * 2


async def test_each_client_gets_a_folder(mind, scripted, granted):
    for name, text in {
        "1.txt": "For Weir Ltd",
        "2.txt": "For Weir",
        "3.txt": "Rates",
        "weir_logo.png": "",
    }.items():
        (granted / name).write_text(text)
    scripted.script = ["client: Weir Ltd", "client: Weir", "client: nobody"]
    await use(mind, "change_files", ['sort_by_topic("*", per="client")'])
    assert names_in(granted) == {"Weir/1.txt", "Weir/2.txt", "Weir/weir_logo.png", "3.txt"}


@pytest.mark.parametrize(
    ("pattern", "example", "second"),
    [
        ("<date>", "Minutes - 2023-03-14", "Minutes - 2024-05-21.txt"),
        ("<date>", "the 2 files", "2024-05-21.txt"),
        ("<name> old", "a", "b old.txt"),
    ],
)
async def test_an_example_gives_the_wording_of_new_names_if_it_fits_a_file(
    mind, granted, pattern, example, second
):
    (granted / "a.txt").write_text("Meeting of 14 March 2023")
    (granted / "b.txt").write_text("Meeting of 21/05/2024")
    await use(mind, "change_files", [f'rename_files("*", "{pattern}", example="{example}")'])
    assert (granted / second).read_text().endswith("2024")


async def test_nothing_is_deleted_if_an_exception_fits_no_file(mind, scripted, messy):
    scripted.default, before = lambda _: "no", everything_in(messy)
    with pytest.raises(ToolError, match="which files “deeds” are"):
        await use(mind, "delete_files", "until:2021\nnot:like:deeds")
    assert everything_in(messy) == before


async def test_a_merge_leaves_out_other_kinds_and_repeats(mind, granted):
    (granted / "list a.csv").write_text("Name,Voice\nAda,alto\nBo,bass\n")
    (granted / "list b.csv").write_text("Name,Voice\nbo,Bass\nFinn,tenor\n")
    (granted / "list.png").write_text("")
    result = await use(mind, "change_files", ['merge_files("like:list", "all.csv", rows="no repeats")'])
    rows = (granted / "all.csv").read_text("utf-8-sig").replace('"', "").split()
    assert rows == ["Name,Voice", "Ada,alto", "Bo,bass", "Finn,tenor"]
    assert "I left out list.png" in result.text
