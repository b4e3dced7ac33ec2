"""The process that parses files. A parser that crashes or hangs takes only this process with it."""

import os
import sys
from functools import partial
from pathlib import Path, PurePath

from mindloft.core.errors import InputError, NeedsOcrError
from mindloft.core.events import Progress
from mindloft.core.limits import LimitError
from mindloft.core.media import is_picture
from mindloft.core.text import clean
from mindloft.core.workers.child import Channel, memory_limited, serve
from mindloft.memory.readers import formats, jobs, odt, office, ofx, plain, rtf, word, workbooks
from mindloft.memory.readers.jobs import Parsed, UnreadableError, check_count
from mindloft.memory.readers.left_out import abridged, counted

_DEEPEST_MESSAGE = 5
_OFFICE = {
    ".docx": word.read_docx,
    ".odt": odt.read_odt,
    ".xlsx": workbooks.read_xlsx,
    ".xlsm": workbooks.read_xlsx,
    ".xls": workbooks.read_xls,
    ".ods": workbooks.read_ods,
    ".ofx": ofx.read_ofx,
    ".qfx": ofx.read_ofx,
    ".pptx": office.read_pptx,
}


def read(data: bytes, name: str, channel: Channel, password: str = "", depth: int = 0) -> Parsed:
    if not data:
        raise UnreadableError("it is empty")
    if formats.is_key(name):
        raise UnreadableError("it looks like a key or a secret")
    try:
        parsed = _parse(data, name, channel, password, depth)
    except (UnreadableError, NeedsOcrError, ImportError):
        raise
    except LimitError as error:
        raise UnreadableError(str(error)) from None
    except Exception as error:
        # Each parser has its own ways to fail on a broken file.
        kind = PurePath(name).suffix.lstrip(".").upper()
        raise UnreadableError(f"it is damaged, or is not really a {kind} file") from error
    check_count(len(parsed.pages), jobs.MOST_PAGES, "pages")
    check_count(sum(map(len, parsed.pages)), jobs.MOST_CHARACTERS, "characters")
    if not parsed.picture and not any(page.strip() for page in parsed.pages):
        raise UnreadableError("it holds no text")
    pages = [clean(page).strip() for page in parsed.pages]
    undecoded = counted({"unreadable character": sum(page.count("\ufffd") for page in pages)})
    left_out = parsed.left_out if depth else abridged([*map(clean, parsed.left_out), *undecoded])
    return Parsed(pages, parsed.tables, parsed.picture, left_out)


def _parse(data: bytes, name: str, channel: Channel, password: str, depth: int) -> Parsed:
    suffix, stem = formats.suffix_of(name), PurePath(name).stem
    if suffix == ".pdf" or data.startswith(b"%PDF-"):
        from mindloft.memory.readers.pdf import read_pdf

        return read_pdf(data, stem, password, partial(_report, channel, f"{name}, page"))
    if is_picture(name):
        from mindloft.memory.readers.pictures import read_picture

        return read_picture(data)
    if suffix == ".rtf" or data.startswith(b"{\\rtf"):  # Many a .doc is one.
        return rtf.read_rtf(data, stem)
    if suffix in formats.OLD_OFFICE:
        raise UnreadableError(f"Mindloft does not read {suffix} files; save it as PDF, DOCX, XLSX or PPTX")
    if suffix in _OFFICE:
        return _OFFICE[suffix](data, stem)
    if suffix in formats.TABULAR:
        return plain.read_csv(data, stem)
    if suffix in (".eml", ".mbox"):
        return _parse_mail(data, name, channel, depth)
    if suffix not in (*formats.WEB, ".epub"):
        return plain.read_text(data, prose=suffix in formats.PROSE)
    from mindloft.memory.readers import web

    return web.read_epub(data) if suffix == ".epub" else Parsed([web.html_text(data)])


def _parse_mail(data: bytes, name: str, channel: Channel, depth: int) -> Parsed:
    from mindloft.memory.readers import mail

    check_count(depth, _DEEPEST_MESSAGE, "messages inside one another")
    read_inner = partial(read, channel=channel, depth=depth + 1)
    if formats.suffix_of(name) == ".eml":
        return mail.read_email(data, read_inner)
    return mail.read_mbox(data, read_inner, partial(_report, channel, f"{name}, message"))


def _report(channel: Channel, what: str, done: int, total: int) -> None:
    channel.emit(Progress(f"Reading {what} {done + 1} of {total}", done / total))


def _read_file(job: jobs.Read, channel: Channel) -> Parsed:
    path = Path(job.file)
    data = path.read_bytes()
    if job.rows_folder and formats.suffix_of(path.name) in formats.TABULAR and plain.is_long(data):
        from mindloft.memory.readers.filing import file_long_csv

        text = plain.decode_text(data, jobs.MOST_FILE_BYTES)
        del data
        return file_long_csv(text, path.stem, Path(job.rows_folder), channel.pulse)
    parsed = read(data, path.name, channel, job.password)
    if not job.rows_folder or not parsed.tables:
        return parsed
    from mindloft.memory.readers.filing import file_tables

    return file_tables(parsed, Path(job.rows_folder))


def _handle(job: jobs.Read | jobs.Render, channel: Channel) -> Parsed | jobs.Rendered | None:
    try:
        with memory_limited(channel, jobs.MOST_MEMORY_BYTES):
            if isinstance(job, jobs.Read):
                return _read_file(job, channel)
            from mindloft.memory.readers.pdf import render_page

            return render_page(job)
    except UnreadableError as reason:
        raise InputError(str(reason)) from None
    except OSError as error:
        raise InputError((error.strerror or "it cannot be opened").lower()) from None


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(15)  # A chat in progress comes first.
    serve(jobs.Read | jobs.Render, _handle)
