"""What parsers can find in a message: chess notation, code, links and file names."""

import re
from dataclasses import dataclass

_FEN = re.compile(
    r"(?<![\w/])(?:[pnbrqkPNBRQK1-8]{1,8}/){7}[pnbrqkPNBRQK1-8]{1,8}(?: [wb] [KQkqA-Ha-h-]+ "
    r"[a-h1-8-]+(?: [\d-]+){0,2})?"
)
_MOVE = (
    r"(?:[a-h][1-8][a-h][1-8][qrbn]?|[KQRBN]?[a-h]?[1-8]?x?[a-h][1-8](?:=?[QRBN])?"
    r"|[O0]-[O0](?:-[O0])?)[+#]?[!?]{0,2}(?!\w)"
)
_NUMBERED = rf"(?:\d{{1,3}}\.{{1,3}} ?)?{_MOVE}"
_MOVES = re.compile(rf"(?<!\w)(?:1\. ?{_MOVE}|{_NUMBERED}[,\s]+{_NUMBERED})(?:[,\s]+{_NUMBERED})*")
LINK = re.compile(r"\b(?:https?://|www\.)[^\s<>\"']*[^\s<>\"'.,;:!?)]")
FILE = re.compile(
    r"(?<![\w.~/\\-])[\w.~/\\-]{0,200}[\w-]\.(?:txt|md|csv|tsv|json|ya?ml|toml|log|pdf|docx?|xlsx?|pptx?|epub|eml|html?|py|png|jpe?g"
    r"|odt|rtf|mbox|webp|heic|wav|mp3|m4a|ogg|flac|opus)\b",
    re.IGNORECASE,
)
_CODE_LINE = re.compile(
    r"^[^\S\n]*(```|>>> |assert \S.*[(=]|(async )?def \w+\(|class \w+[(:]|import [\w.]+( as \w+)?[^\S\n]*$"
    r"|from [\w.]+ import "
    r"|#include|function \w+\(|(const|let|var) \w+ =|public (static|class) |fn \w+\(|Traceback \(most|<code>"
    r"|[\w.\[\]'\"]+ = [\w.]+\(.*|print\(.*\)[^\S\n]*$|SELECT .+ FROM )",
    re.MULTILINE,
)
_INLINE_ASSERT = re.compile(r"\bassert [\w.]+\(")
ORDERING = re.compile(
    r"(?:please |now )*(?:use|run|call|try|apply) (?:the |my )?(?:tool )?[`\"“]?([\w.-]*\w)", re.IGNORECASE
)
"""Gives what may be a tool's name."""
_QUOTED_SENTENCE = re.compile(r'["“„«](?:[^\s"“”„«»]++\s++){3,}+[^\s"“”„«»]*+["”“»]')
_SCANNED = 20_000


@dataclass(frozen=True)
class Signs:
    text: str
    """The message with what was found replaced by POSITION, LINK and FILE, as in the routing examples."""
    position: bool
    code: bool

    @property
    def to_classify(self) -> str:
        return self.text if self.position else without_quotations(self.text)


def without_quotations(text: str) -> str:
    """A quoted sentence is what a message is about, and not what it asks: "translate “call me at 5”"."""
    rest = _QUOTED_SENTENCE.sub('"this"', text)
    return rest if len(rest.split()) > 2 else text


def read_signs(message: str) -> Signs:
    message = message[:_SCANNED]
    text = FILE.sub("FILE", LINK.sub("LINK", message))
    text, positions = _MOVES.subn("POSITION", _FEN.sub("POSITION", text))
    return Signs(
        text,
        bool(positions or _FEN.search(message)),
        bool(_CODE_LINE.search(message) or _INLINE_ASSERT.search(message)),
    )
