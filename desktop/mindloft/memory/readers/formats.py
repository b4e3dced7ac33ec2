"""Which files are documents.

The main process imports this, so it names formats without loading their parsers.
"""

import re
from pathlib import PurePath

TABULAR = {".csv", ".tsv"}
PROSE = {".txt", ".md", ".markdown", ".rst", ".text", ""}
WEB = {".html", ".htm", ".xhtml"}
RICH = {".pdf", ".docx", ".xlsx", ".xlsm", ".pptx", ".epub", ".eml"}
OLD_OFFICE = {".doc", ".xls", ".ppt", ".odt", ".ods", ".odp", ".rtf", ".pages", ".numbers"}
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


def is_document(name: str) -> bool:
    """Whether a folder's scan takes this file. One that the user picks is tried whatever it is called."""
    suffix = PurePath(name).suffix.lower()
    hidden = name.startswith((".", "~$"))
    return (
        not hidden
        and not is_key(name)
        and bool(suffix)
        and suffix in TABULAR | PROSE | WEB | RICH | OLD_OFFICE | CODE
    )
