"""An Office file as its parts. One that is not changed is written back byte for byte."""

import io
import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any

from lxml import etree

from mindloft.core.errors import ToolError
from mindloft.core.limits import LimitError
from mindloft.memory.readers.archives import open_archive
from mindloft.memory.readers.jobs import UnreadableError, check_count

Element = Any

MOST_MARKUP_BYTES = 40_000_000
TYPES = "[Content_Types].xml"
_PARSER = etree.XMLParser(resolve_entities=False)


class Package:
    def __init__(self, name: str, data: bytes) -> None:
        self.name = name
        try:
            archive = open_archive(data)
            markup = sum(part.file_size for part in archive.infolist() if part.filename.endswith(".xml"))
            check_count(markup, MOST_MARKUP_BYTES, "bytes of markup")
            self.parts = {part: archive.read(part) for part in archive.namelist()}
        except (UnreadableError, LimitError) as error:
            raise ToolError(f"{name} cannot be edited: {error}.") from None
        except (zipfile.BadZipFile, zlib.error, EOFError):
            raise self.damaged() from None
        self._trees: dict[str, tuple[Element, bytes]] = {}

    def damaged(self) -> ToolError:
        return ToolError(f"{self.name} cannot be edited: it is damaged, or is not what its ending says.")

    def tree(self, part: str) -> Element:
        if part not in self._trees:
            try:
                root = etree.fromstring(self.parts[part], _PARSER)
            except (KeyError, etree.XMLSyntaxError):
                raise self.damaged() from None
            self._trees[part] = root, _markup(root)
        return self._trees[part][0]

    def links(self, part: str) -> Iterator[tuple[Element, str, str]]:
        """Each relationship to another part: its element, the last word of its type, and that part."""
        folder = posixpath.dirname(part)
        for link in self.tree(links_of(part)) if links_of(part) in self.parts else ():
            target = posixpath.normpath(posixpath.join("/", folder, link.get("Target", ""))).lstrip("/")
            if target in self.parts:
                yield link, link.get("Type", "").rpartition("/")[2], target

    def linked(self, part: str, *kinds: str) -> list[str]:
        return [target for _, kind, target in self.links(part) if kind in kinds]

    def remove(self, owner: str, kind: str) -> None:
        for link, _, target in [found for found in self.links(owner) if found[1] == kind]:
            link.getparent().remove(link)
            del self.parts[target]
            for entry in self.tree(TYPES).xpath("*[@PartName = $name]", name=f"/{target}"):
                entry.getparent().remove(entry)

    def save(self) -> bytes:
        output = io.BytesIO()
        with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
            for part, data in self.parts.items():
                root, unchanged = self._trees.get(part, (None, b""))
                now = unchanged if root is None else _markup(root)
                archive.writestr(part, data if now == unchanged else now)
        return output.getvalue()


def links_of(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def child(parent: Element, tag: str, **attributes: str) -> Element:
    """A new last child, in its parent's namespace."""
    return etree.SubElement(parent, etree.QName(etree.QName(parent).namespace, tag), attributes)


def _markup(root: Element) -> bytes:
    return bytes(etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True))
