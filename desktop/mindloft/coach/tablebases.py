"""Exact results for endings with few pieces, from a folder of Syzygy or Gaviota files."""

import lzma
import struct
from dataclasses import dataclass
from pathlib import Path

import chess
import chess.gaviota
import chess.syzygy

from mindloft.coach.explaining.pieces import after
from mindloft.core.errors import InputError

_MOST_PIECES = 7
_SYZYGY, _GAVIOTA = "*.rtbw", "*.gtb.cp4"
_WIN = 2
"""Syzygy's result for a win. 1 is a win that the fifty-move rule makes a draw."""


@dataclass(frozen=True)
class Result:
    """For the side that makes a move."""

    sign: int
    """1 for a win, 0 for a draw and -1 for a loss."""
    mate: int = 0
    """In how many moves, where the files say."""


def require_tablebases(folder: Path) -> None:
    if not (any(folder.glob(_SYZYGY)) or any(folder.glob(_GAVIOTA))):
        raise InputError(f"{folder} holds no Syzygy ({_SYZYGY}) or Gaviota ({_GAVIOTA}) files.")


def results(folder: Path, board: chess.Board) -> dict[chess.Move, Result]:
    """Of every legal move, or of none if the files lack an ending that one of them leads to."""
    if board.occupied.bit_count() > _MOST_PIECES or board.castling_rights:
        return {}
    endings = {move: after(board, move) for move in board.legal_moves}
    try:
        if any(folder.glob(_GAVIOTA)):
            with chess.gaviota.PythonTablebase() as gaviota:
                gaviota.add_directory(str(folder))
                return {move: _by_gaviota(gaviota, later) for move, later in endings.items()}
        if any(folder.glob(_SYZYGY)):
            with chess.syzygy.open_tablebase(str(folder)) as syzygy:
                return {move: Result(int(-syzygy.probe_wdl(later) / _WIN)) for move, later in endings.items()}
    except KeyError:
        return {}
    except (OSError, ValueError, EOFError, struct.error, lzma.LZMAError):
        raise InputError(
            f"A tablebase file in {folder} is damaged. Replace it, or choose another folder."
        ) from None
    return {}


def _by_gaviota(gaviota: chess.gaviota.PythonTablebase, later: chess.Board) -> Result:
    if later.is_checkmate():
        return Result(1, 1)
    plies = 0 if later.is_game_over() else gaviota.probe_dtm(later)
    if plies < 0:
        return Result(1, -plies // 2 + 1)
    return Result(-1, -(plies + 1) // 2) if plies else Result(0)
