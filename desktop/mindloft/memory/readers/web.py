"""Saved web pages, and e-books, which are made of them."""

import posixpath
from urllib.parse import unquote

from bs4 import BeautifulSoup

from mindloft.core.encodings import decode_html
from mindloft.memory.readers.archives import open_archive
from mindloft.memory.readers.jobs import Parsed, UnreadableError
from mindloft.memory.readers.left_out import unread_members
from mindloft.memory.readers.office import add_sheet
from mindloft.memory.readers.page_text import page_text
from mindloft.memory.readers.plain import require_text


def html_text(markup: bytes) -> str:
    return page_text(require_text(decode_html(markup)))


def read_web_tables(markup: bytes, name: str) -> Parsed:
    """What some banks export as an XLS file. Tables that only lay out others are passed over."""
    parsed = Parsed([])
    for table in BeautifulSoup(require_text(decode_html(markup)), "lxml").find_all("table"):
        if not table.find("table"):
            rows = (row.find_all(["td", "th"]) for row in table.find_all("tr"))
            add_sheet(parsed, name, [[cell.get_text(" ") for cell in row] for row in rows])
    return parsed


def read_epub(data: bytes) -> Parsed:
    archive = open_archive(data)
    if "META-INF/rights.xml" in archive.namelist():
        raise UnreadableError("it is protected by DRM")
    root = BeautifulSoup(archive.read("META-INF/container.xml"), "xml").find_all("rootfile")[0]
    package = BeautifulSoup(archive.read(location := str(root["full-path"])), "xml")
    files = {item["id"]: unquote(str(item["href"])) for item in package.find_all("item")}
    chapters = dict.fromkeys(
        posixpath.join(posixpath.dirname(location), files[item["idref"]])
        for item in package.find_all("itemref")
    )
    pages = [html_text(archive.read(posixpath.normpath(chapter))) for chapter in chapters]
    return Parsed(pages, left_out=unread_members(archive.namelist()))
