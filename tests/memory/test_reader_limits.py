"""Files that would stall or balloon a reader. Several shapes were found by benchmarks/fuzzing.py."""

import io
import struct
import zipfile
import zlib

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from mindloft.memory.readers import jobs
from mindloft.memory.readers.archives import open_archive
from mindloft.memory.readers.jobs import UnreadableError
from mindloft.memory.readers.page_text import page_text
from mindloft.memory.readers.pictures import upright
from tests.support.caps import run_capped
from tests.support.reading import read, zipped


@pytest.mark.parametrize("name", ["a.docx", "a.xlsx", "a.pptx", "a.epub", "a.odt"])
def test_markup_that_shrinks_too_well_is_refused_however_it_is_named_or_split(name):
    data = zipped({f"part{number}.bin": b"<a/>" * 1_000_000 for number in range(3)})
    with pytest.raises(UnreadableError, match="limit of 200 times"):
        read(name, data)


def test_a_plain_bitmap_may_shrink_a_thousandfold():
    assert open_archive(zipped({"word/media/scan.bmp": b"BM" + bytes(25_000_000)})).namelist()


def test_tags_are_counted_except_in_sheets(monkeypatch):
    monkeypatch.setattr(jobs, "MOST_NODES", 100)
    data = zipped({"xl/worksheets/sheet1.xml": b'<c r="A1"></c>' * 51})
    assert open_archive(data, streamed="xl/worksheets/")
    with pytest.raises(UnreadableError, match="100 tags and attributes"):
        open_archive(data)


def test_a_member_that_understates_its_size_is_damaged():
    data = bytearray(zipped({"a.xml": b"<" * 100_000}))
    entry = data.rindex(b"PK\x01\x02")
    struct.pack_into("<I", data, entry + 16, zlib.crc32(b"<" * 10))
    struct.pack_into("<I", data, entry + 24, 10)
    with pytest.raises(zipfile.BadZipFile):
        open_archive(bytes(data))


def test_a_method_that_unpacks_in_one_piece_is_refused():
    with pytest.raises(UnreadableError, match="unusual method"):
        read("a.epub", zipped({"a": b"a"}, zipfile.ZIP_BZIP2))


def test_a_cell_cannot_span_millions_of_columns():
    document = docx.Document()
    document.add_table(1, 1).cell(0, 0)._tc.grid_span = 5_000_000
    document.save(saved := io.BytesIO())
    with pytest.raises(UnreadableError, match="columns in a table"):
        read("a.docx", saved.getvalue())


@pytest.mark.parametrize(
    "text",
    ["a,b\n" + "1,2\n" * 3000 + "1," * 10_000, "a" * 30_000 + ",b\n" + "1,2\n" * 1000],
    ids=["one wide row", "one long name"],
)
def test_a_small_table_cannot_unfold(text):
    with pytest.raises(UnreadableError, match="limit"):
        read("a.csv", text.encode())


def test_a_huge_picture_is_thinned_and_still_turned_upright(monkeypatch):
    monkeypatch.setattr("mindloft.memory.readers.pictures.PIXELS", 10)
    (exif := Image.Exif())[0x0112] = 6
    Image.new("RGB", (200, 100)).save(saved := io.BytesIO(), "PNG", exif=exif)
    assert upright(saved.getvalue()).size == (20, 40)


def test_pages_of_any_depth_and_long_runs_of_spaces_are_read_in_linear_time():
    work = """
        for tags in ("<nav>", "<div>", "<table><tr><th>", "<ul><li>", "<tr>", "<font>", "<th>"):
            assert page_text("<p>Rent</p>" + tags * 30_000).startswith("Rent")
        assert unwrap("a" + " " * 300_000 + "b")
    """
    setup = """
        from mindloft.memory.readers.plain import unwrap
        from mindloft.memory.readers.page_text import page_text
    """
    run_capped(setup, work, 8)


@pytest.mark.slow
def test_a_long_word_file_with_no_page_breaks_is_read_in_linear_time():
    setup = """
        import copy, io, random, docx
        from mindloft.memory.readers.word import read_docx
        document, chance = docx.Document(), random.Random(0)
        first = document.add_paragraph("a")._p
        for _ in range(40_000):
            first.addnext(paragraph := copy.deepcopy(first))
            paragraph[0][0].text = chance.randbytes(4).hex() + "田" * 400
        document.save(saved := io.BytesIO())
    """
    run_capped(setup, "assert len(read_docx(saved.getvalue(), 'a').pages[0]) > 16_000_000", 10)


def test_a_reader_that_takes_too_much_memory_ends_and_says_why():
    setup = """
        import io, time
        from mindloft.core.workers.child import Channel
        from mindloft.memory.readers import jobs, worker
        jobs.MOST_MEMORY_BYTES = 1_000_000
        worker._read_file = lambda *_: time.sleep(60)
    """
    work = """
        said, leave = io.BytesIO(), os._exit
        os._exit = lambda status: leave(0 if b"more than 1 MB of memory" in said.getvalue() else 2)
        worker._handle(jobs.Read("slow.txt"), Channel(said))
    """
    run_capped(setup, work, 5)


TAGS = ["<table>", "</table>", "<tr>", "<td>", "</td>", "<th>", "<p>", "</p>", "<b>", "<br>", "<li>"]


@given(st.lists(st.sampled_from([*TAGS, " word "]), max_size=20))
def test_a_page_invents_no_text_and_shows_no_tag(pieces):
    text = page_text("".join(pieces))
    assert "<" not in text
    if "<th>" not in pieces:
        assert text.count("word") == pieces.count(" word ")
