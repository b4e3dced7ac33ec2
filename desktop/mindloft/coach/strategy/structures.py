"""Pawn structures that have names, and what each side usually plays for in them."""

from dataclasses import dataclass

import chess

from mindloft.coach.explaining.pieces import side


@dataclass(frozen=True)
class _Structure:
    """Written with White as its owner. The mirror image is tried for Black."""

    own: str
    other: str
    own_missing: str
    other_missing: str
    """The files on which there must be no pawn."""
    words: str


_STRUCTURES = (
    _Structure(
        "d4", "", "ce", "d",
        "{owner} has an isolated queen's pawn. Its owner usually keeps pieces on and plays for an attack or "
        "to push it; {other} blockades it and trades down.",
    ),
    _Structure(
        "c4 d4", "", "be", "cd",
        "{owner} has hanging pawns. They are strong side by side and weak once one must advance; {other} "
        "usually attacks them along the files.",
    ),
    _Structure(
        "d4 e3", "c6 d5", "c", "e",
        "This is the Carlsbad structure. {owner} usually advances the b-pawn in a minority attack, or "
        "prepares to push the e-pawn; {other} plays on the kingside.",
    ),
    _Structure(
        "c4 e4", "d6", "d", "c",
        "{owner} has a Maroczy bind, and usually keeps pieces on to use the space; {other} looks for trades "
        "and a break with the b-pawn or the d-pawn.",
    ),
    _Structure(
        "d4 e5", "d5 e6", "", "",
        "The centre is a locked chain. {owner} has more space and usually plays on the kingside; {other} "
        "strikes at the chain with the c-pawn and the f-pawn.",
    ),
    _Structure(
        "d5 e4", "d6 e5", "", "",
        "The centre is closed. {owner} usually plays on the queenside and breaks with the c-pawn; {other} "
        "breaks with the f-pawn.",
    ),
    _Structure(
        "d4 e3 f4", "", "", "",
        "{owner} has a stonewall, which grips the centre and supports a kingside attack; {other} usually "
        "plays for the hole in front of the e-pawn.",
    ),
    _Structure(
        "e4", "d6", "d", "c",
        "{other} has traded the c-pawn for the d-pawn, as in a Sicilian, and usually plays along the c-file "
        "and for a break with the d-pawn; {owner} uses the extra space on the kingside.",
    ),
)  # fmt: skip


def _has(board: chess.Board, colour: chess.Color, wanted: str, missing: str) -> bool:
    standing = set(map(chess.square_name, board.pieces(chess.PAWN, colour)))
    return set(wanted.split()) <= standing and not any(square[0] in missing for square in standing)


def named_structure(board: chess.Board) -> str:
    """Empty if it has no name, or too few pieces are left for the usual plans."""
    if (board.occupied & ~board.pawns & ~board.kings).bit_count() < 6:
        return ""
    for structure in _STRUCTURES:
        for owner, seen in ((chess.WHITE, board), (chess.BLACK, board.mirror())):
            if _has(seen, chess.WHITE, structure.own, structure.own_missing) and _has(
                seen, chess.BLACK, structure.other, structure.other_missing
            ):
                return structure.words.format(owner=side(owner), other=side(not owner))
    return ""
