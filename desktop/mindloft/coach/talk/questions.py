"""Which chess tool a message calls for, and for which side. benchmarks/fitting.py writes the weights."""

import functools
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from mindloft.core.folders import RESOURCES

if TYPE_CHECKING:
    from mindloft.foundation.encoders.linear import Linear

SIDES = ("neither", "me", "them", "both")
"""The last outputs of the weights. Those before them are the tools."""
OTHER = "other"
WEIGHTS = RESOURCES / "routing" / "chess.npz"
WORDS_ONLY_WEIGHTS = RESOURCES / "routing" / "chess-words.npz"
KINDS = ("pawn", "knight", "bishop", "rook", "queen", "king")

SQUARE = r"(?<![\w-])[a-h][1-8](?![\w-])"
LETTERED_MOVE = (
    r"(?<![\w-])(?:[kqrbn♔-♟][a-h1-8]?x?[a-h][1-8]|[a-h]x[a-h][1-8](?:=?[qrbn])?|[a-h][18]=?[qrbn]"
    r"|[a-h][1-8]-?[a-h][1-8][qrbn]?|[o0]-[o0](?:-[o0])?|(?-i:[SLTDCFA])x?[a-h][1-8])[+#]?(?![\w-])"
)
"""Any written move that cannot be taken for a square."""
_END_CHARACTERS = 200


@dataclass(frozen=True)
class Question:
    text: str
    tool: str
    side: str = "neither"
    sureness: float = 1.0

    @property
    def colours(self) -> list[bool]:
        """Those that it names, in order. A "white-squared bishop" names none."""
        named = re.findall(r"\b(white|black)(?![- ]square)", self.text.lower())
        return [colour == "white" for colour in dict.fromkeys(named)]

    @property
    def kinds(self) -> list[int]:
        named = re.findall(rf"\b({'|'.join(KINDS)})(?! ?side)", self.text.lower())
        return [KINDS.index(kind) + 1 for kind in dict.fromkeys(named)]

    @property
    def squares(self) -> list[str]:
        return list(dict.fromkeys(re.findall(r"(?<!\w)[a-h][1-8](?!\w)", self.text.lower())))

    @property
    def written(self) -> list[str]:
        """All that could be a move in notation, bare squares too."""
        return re.findall(rf"{LETTERED_MOVE}|{SQUARE}", self.text, re.IGNORECASE)

    def colour_meant(self, user: bool) -> bool | None:
        if len(self.colours) == 1:
            return self.colours[0]
        return {"me": user, "them": not user}.get(self.side)


def trimmed(message: str) -> str:
    """A question stands at one end of a long paste."""
    text = " ".join(message.split())
    return (
        text if len(text) <= 2 * _END_CHARACTERS else f"{text[:_END_CHARACTERS]} … {text[-_END_CHARACTERS:]}"
    )


def masked(message: str) -> str:
    """With one move and one square standing for all, since which they are says nothing of the tool."""
    text = re.sub(LETTERED_MOVE, "Nf3", message, flags=re.IGNORECASE)
    return re.sub(SQUARE, "e4", text)


@functools.cache
def _model(*, embedded: bool) -> "Linear":
    from mindloft.foundation.encoders.linear import Linear

    return Linear.load(WEIGHTS if embedded else WORDS_ONLY_WEIGHTS)


def classify(text: str, embedding: bytes) -> tuple[dict[str, float], str]:
    """The odds of each tool, the likeliest first, and the side. Without an embedding, words decide."""
    from mindloft.foundation.encoders.linear import softmax

    model = _model(embedded=bool(embedding))
    scores, count = model.scores(masked(text), embedding), len(model.outputs) - len(SIDES)
    odds = zip(model.outputs[:count], softmax(scores[:count]).tolist(), strict=True)
    return dict(sorted(odds, key=lambda pair: -pair[1])), SIDES[int(scores[count:].argmax())]
