"""Feeds our parsers seeded mutations of good files, under a cap on time and memory. Not for Windows.

A find is an unexpected exception, a live tag in an export, or a case past a cap. `--case pgn:123` runs one
again, with its traceback.
"""

import asyncio
import io
import json
import random
import resource
import signal
import sys
import tempfile
import time
import warnings
import zipfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import docx
import openpyxl
import pptx
from markdown_it import MarkdownIt

from benchmarks.harness import Journal, parse_arguments, report
from mindloft.agents.sharing import parse_agent
from mindloft.chats.transfer.markdown import inert
from mindloft.chats.transfer.reading import read_export
from mindloft.coach.reading import pgn
from mindloft.coach.reading.messages import find_position
from mindloft.core.errors import InputError
from mindloft.core.folders import Folders
from mindloft.core.workers.child import Channel
from mindloft.memory.readers import worker
from mindloft.memory.readers.jobs import UnreadableError
from mindloft.specialists.added.openapi_files import load_document
from mindloft.store.archive import restore
from mindloft.store.opening import open_database
from mindloft.ui.markdown.rendering import Painters, render, settled_length

MOST_SECONDS, MOST_BYTES = 3.0, 500_000_000
BATCH, QUICK_BATCHES, FULL_BATCHES = 100, 3, 60
LONGEST_RUN = 60_000
ODD = [
    *(bytes([byte]) for byte in b"{}[]()<>\"'`\\|*!&;:,#-\n\r\t \0\xff"),
    *(b"-1", b"0", b"999999999", b"1e999", b"null", b"\\ud800", b"```", b"\n\n\n", "٣²\u2028".encode()),
]

GAME = b"""[Event "Casual"]\n[White "Ann"]\n[FEN "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"]

1. e4 {best} e5 2. Nf3 $1 (2. f4 exf4 (2... d5) 3. Nf3) 2... Nc6 ; so\n3. Bc4!? Bc5 4. O-O 1-0\n"""
REPLY = b"""# Plan\n\n1. Use `a<b>` and *this* [link](http://a.b "t")\n   ```html\n   <img src=x>\n   ```
> ![p](q.png) \\`<script>\\`\n\n| a | b |\n|---|---|\n| `<img src=y>` | &amp; |\n\n[r]: s\n\n    <div>\n"""
PAGE = (
    b"<html><head><title>T</title></head><body><nav>x</nav><div><p>One <b>two</b><br></p><ul><li>a</li>\n"
    b"</ul><table><tr><th>Day</th><th>Sum</th></tr><tr><td>1 May</td><td>2.50</td></tr></table>"
    b"</div></body></html>"
)
SPEC = b"openapi: 3.0.0\ninfo: &a {title: T}\npaths:\n  /a:\n    get: {<<: *a, tags: [x, 1, 2020-01-01]}\n"
CARD = {"spec": "chara_card_v2", "data": {"name": "Ann", "description": "{{char}}", "character_book": {}}}
SAID = {"author": {"role": "user"}, "create_time": 1.5, "content": {"parts": ["Hi【1†a】", {"text": "b"}]}}
CHATGPT = [{"title": "T", "current_node": "b", "mapping": {"a": {}, "b": {"parent": "a", "message": SAID}}}]
WHEN = "2026-03-01T09:00:00Z"
MESSAGE = {"id": "m", "parent": None, "role": "user", "text": "Hi", "created_at": WHEN}
CHAT = {"id": "c", "title": "T", "created_at": WHEN, "updated_at": WHEN, "messages": [MESSAGE]}
OURS = {"format": "mindloft-chats", "version": 1, "chats": [CHAT]}


class TooSlow(BaseException):
    """Not an Exception, which a reader would take for a damaged file."""


@dataclass(frozen=True)
class Target:
    make: Callable[[random.Random], bytes]
    parse: Callable[[bytes], object]


def mutate(data: bytes, chance: random.Random) -> bytes:
    """Cut, insert, or repeat a piece thousands of times, which shows up anything worse than linear."""
    for _ in range(chance.randint(1, 3)):
        start = chance.randrange(len(data) + 1)
        end = start + chance.choice([0, 1, 2, 5, 12, 40])
        if chance.random() < 0.3 and (tag := data.find(b"<", start)) >= 0:
            start, end = tag, data.find(b">", tag) + 1
        piece = chance.choice([b"", data[start:end], data[start:end], chance.choice(ODD)])
        if piece and chance.random() < 0.2:
            piece *= LONGEST_RUN // len(piece)
        data = data[:start] + piece + data[end:]
    return data


def packed(members: dict[str, bytes]) -> bytes:
    with zipfile.ZipFile(output := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return output.getvalue()


def mutate_zip(members: dict[str, bytes], wanted: str, chance: random.Random) -> bytes:
    """Damage a member whose name holds ``wanted``, or the archive's own records."""
    if chance.random() < 0.3:
        data = bytearray(packed(members))
        for _ in range(chance.randint(1, 4)):
            data[-chance.randint(1, min(len(data), 400))] = chance.choice([0, 1, 12, 128, 255])
        return bytes(data)
    name = chance.choice([name for name in members if wanted in name])
    return packed(members | {name: mutate(members[name], chance)})


@cache
def specimen(suffix: str) -> dict[str, bytes]:
    document: Any
    if suffix == "epub":
        return {
            "META-INF/container.xml": b'<container><rootfile full-path="book.opf"/></container>',
            "book.opf": b'<package><item id="a" href="a.html"/><itemref idref="a"/></package>',
            "a.html": PAGE,
        }
    if suffix == "docx":
        document = docx.Document()
        document.add_paragraph("The rent is due.")
        table = document.add_table(2, 3)
        table.cell(0, 0).merge(table.cell(1, 1)).text = "Rent"
    elif suffix == "xlsx":
        document = openpyxl.Workbook()
        for row in (["Day", "Sum"], ["1 May", 2.5], ["2 May", 4]):
            document.active.append(row)
    else:
        document = pptx.Presentation()
        document.slides.add_slide(document.slide_layouts[0]).shapes.title.text = "Rent"
    document.save(saved := io.BytesIO())
    with zipfile.ZipFile(saved) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def read_games(data: bytes) -> None:
    text = data.decode(errors="replace")
    for entry in pgn.split_games(text):
        pgn.parse_game(entry)
    find_position(text)


def read_reply(data: bytes) -> None:
    text = data.decode(errors="replace")
    render(text, Painters())
    settled_length(text)
    page = MarkdownIt().enable("table").render(inert(text))
    assert "<img" not in page
    assert "<script" not in page


def make_export(chance: random.Random) -> bytes:
    text = json.dumps(chance.choice([CHATGPT, CHATGPT[0], OURS]), ensure_ascii=False).encode()
    if chance.random() < 0.4:
        return mutate_zip({"conversations.json": text}, "", chance)
    return mutate(text, chance)


def read_chats(data: bytes) -> None:
    with tempfile.NamedTemporaryFile() as file:
        file.write(data)
        file.flush()
        list(read_export(Path(file.name)))


def read_document(suffix: str, data: bytes) -> None:
    worker.read(data, f"file.{suffix}", Channel(io.BytesIO()))


@cache
def backup_specimen() -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as folder:
        open_database(path := Path(folder, "mindloft.db")).close()
        manifest = json.dumps({"format": "mindloft-backup", "version": 1}).encode()
        return {"manifest.json": manifest, "mindloft.db": path.read_bytes()}


def restore_backup(data: bytes) -> None:
    with tempfile.TemporaryDirectory() as folder:
        (source := Path(folder, "all.mindloft")).write_bytes(data)
        restore(Folders(Path(folder, "data"), Path(folder, "models")), source)


def document_target(suffix: str, wanted: str) -> Target:
    return Target(lambda chance: mutate_zip(specimen(suffix), wanted, chance), partial(read_document, suffix))


TARGETS = {
    "pgn": Target(partial(mutate, GAME), read_games),
    "markdown": Target(partial(mutate, REPLY), read_reply),
    "chats": Target(make_export, read_chats),
    "backup": Target(lambda chance: mutate_zip(backup_specimen(), "", chance), restore_backup),
    "agent": Target(partial(mutate, json.dumps(CARD).encode()), parse_agent),
    "openapi": Target(partial(mutate, SPEC), partial(load_document, name="api.yaml")),
    "html": Target(partial(mutate, PAGE), partial(read_document, "html")),
    "epub": document_target("epub", ""),
    "docx": document_target("docx", "word/document.xml"),
    "xlsx": document_target("xlsx", "xl/work"),
    "pptx": document_target("pptx", "ppt/slides/"),
}


def peak_bytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def run_case(case: str) -> None:
    target, before = TARGETS[case.partition(":")[0]], peak_bytes()
    data = target.make(random.Random(case))
    signal.setitimer(signal.ITIMER_PROF, MOST_SECONDS)
    try:
        with suppress(InputError, UnreadableError):
            target.parse(data)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    if peak_bytes() > max(before, MOST_BYTES):
        raise MemoryError


async def run_batch(name: str, batch: int) -> tuple[list[str], float]:
    """The finds, and the seconds that the slowest case took."""
    finds, slowest = [], 0.0
    for number in range(batch * BATCH, (batch + 1) * BATCH):
        started = time.process_time()
        try:
            run_case(f"{name}:{number}")
        except (Exception, TooSlow) as error:  # noqa: BLE001 - any of them is a find
            finds.append(f"{name}:{number} {type(error).__name__}")
        slowest = max(slowest, time.process_time() - started)
    return finds, slowest


def interrupt(*_: object) -> None:
    raise TooSlow


async def main() -> None:
    arguments = parse_arguments(__doc__, case="one case, as a find names it", only="parsers, with commas")
    signal.signal(signal.SIGPROF, interrupt)
    warnings.simplefilter("ignore")
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_DATA, (4 * MOST_BYTES, 4 * MOST_BYTES))
    if arguments.case:
        run_case(arguments.case)
        return
    journal, batches = Journal("fuzzing", arguments), QUICK_BATCHES if arguments.quick else FULL_BATCHES
    for name in arguments.only.split(",") if arguments.only else TARGETS:
        done = [await journal.item(f"{name} {n}", partial(run_batch, name, n)) for n in range(batches)]
        finds = [find for found, _ in done for find in found]
        report(f"{name}: finds in {batches * BATCH:,} cases", len(finds), at_most=0)
        report(f"{name}: slowest case, seconds", max(slowest for _, slowest in done), at_most=MOST_SECONDS)
        for find in finds:
            print(f"  {find}")
    report("peak memory, MB", peak_bytes() / 1e6, at_most=MOST_BYTES / 1e6)


if __name__ == "__main__":
    asyncio.run(main())
