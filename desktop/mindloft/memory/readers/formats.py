"""Which files are documents.

The main process imports this, so it names formats without loading their parsers.
"""

import re
from pathlib import PurePath

TABULAR = {".csv", ".tsv"}
PROSE = {".txt", ".md", ".markdown", ".rst", ".text", ""}
WEB = {".html", ".htm", ".xhtml"}
SHEETS = {".xlsx", ".xlsm", ".xls", ".ods", ".ofx", ".qfx"}
RICH = {".pdf", ".docx", ".odt", ".rtf", ".pptx", ".epub", ".eml", ".mbox", *SHEETS}
OLD_OFFICE = {".doc", ".ppt", ".odp", ".pages", ".numbers"}
CODE = set(
    re.findall(
        r"\.\w+",
        ".py .js .ts .tsx .jsx .java .kt .c .h .cpp .hpp .cs .go .rs .rb .php .swift .sh .sql .r .lua "
        ".css .json .xml "
        ".yaml .yml .toml .ini .cfg .tex .log .org .ics .vcf",
    )
)
_KEY = re.compile(
    r"id_(rsa|dsa|ecdsa|ed25519).*|.*\.(pem|key|p12|pfx|jks|keystore|kdbx|gpg|ppk|env)|\.env.*"
    r"|(credentials|secrets?)\.(json|ya?ml|toml)",
    re.IGNORECASE,
)


def is_key(name: str) -> bool:
    return bool(_KEY.fullmatch(name))


def suffix_of(name: str) -> str:
    """Apple Mail exports a folder in which the mailbox is called only "mbox"."""
    return ".mbox" if name == "mbox" else PurePath(name).suffix.lower()


def is_sheet(name: str) -> bool:
    """Whether it holds tables and little else."""
    return suffix_of(name) in TABULAR | SHEETS


def is_document(name: str) -> bool:
    """Whether a folder's scan takes this file. One that the user picks is tried whatever it is called."""
    suffix = suffix_of(name)
    hidden = name.startswith((".", "~$"))
    return (
        not hidden
        and not is_key(name)
        and bool(suffix)
        and suffix in TABULAR | PROSE | WEB | RICH | OLD_OFFICE | CODE
    )
