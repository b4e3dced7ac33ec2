"""The dynamic map of a world: the cells that have been seen, and the things that are worth going to."""

import math

import numpy as np
from msgspec import Struct, field
from numpy.typing import NDArray

from mindloft.teams.world.server import CELL, SIGHT, SIZE, STRIDE

SIDE = SIZE // CELL
GROUNDS = ("unknown ground", "water", "grass", "sand", "snow", "forest", "rock", "dry grass")
WINDS = ("east", "southeast", "south", "southwest", "west", "northwest", "north", "northeast")
HEADINGS = 16
_MARGIN = 9

Place = tuple[int, int]
Mask = NDArray[np.bool_]


class Chart(Struct):
    cells: bytearray = field(default_factory=lambda: bytearray(SIDE * SIDE))
    """Each one's kind of ground, row by row."""
    leads: list[Place] = []
    dismissed: list[Place] = []

    @property
    def unseen(self) -> Mask:
        return np.asarray(np.frombuffer(self.cells, np.uint8).reshape(SIDE, SIDE) == 0)


def cell_of(place: Place) -> tuple[int, int]:
    """Its row and column."""
    return place[1] // CELL, place[0] // CELL


def wind(start: Place, to: Place) -> str:
    return WINDS[round(math.atan2(to[1] - start[1], to[0] - start[0]) / math.tau * len(WINDS)) % len(WINDS)]


def stride(start: Place, heading: int) -> Place:
    angle = heading * math.tau / HEADINGS
    x, z = (round(start[n] + STRIDE * way(angle)) for n, way in enumerate((math.cos, math.sin)))
    return min(max(x, 0), SIZE - 1), min(max(z, 0), SIZE - 1)


_ROWS, _COLUMNS = np.mgrid[:SIDE, :SIDE]


def offsets(start: Place) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """From a place to the middle of every cell, east and south."""
    return (_COLUMNS + 0.5) * CELL - start[0], (_ROWS + 0.5) * CELL - start[1]


def _corridors() -> NDArray[np.float32]:
    """For each heading, the cells round a walker that a whole stride would bring into sight."""
    rows, columns = np.mgrid[-_MARGIN : _MARGIN + 1, -_MARGIN : _MARGIN + 1] * CELL
    found = []
    for angle in np.arange(HEADINGS) * math.tau / HEADINGS:
        along = np.clip(columns * np.cos(angle) + rows * np.sin(angle), 0, STRIDE)
        found.append(np.hypot(columns - along * np.cos(angle), rows - along * np.sin(angle)) <= SIGHT)
    return np.array(found, np.float32)


_CORRIDORS = _corridors()


def _window(start: Place) -> tuple[tuple[slice, slice], tuple[slice, slice]]:
    """The cells round a place, as they lie on the map and in a corridor."""
    spans = [
        (max(each - _MARGIN, 0), min(each + _MARGIN + 1, SIDE), each - _MARGIN) for each in cell_of(start)
    ]
    on_map, within = (
        [slice(low - by * shift, high - by * shift) for low, high, by in spans] for shift in (0, 1)
    )
    return (on_map[0], on_map[1]), (within[0], within[1])


def prospects(worth: NDArray[np.float32], start: Place) -> NDArray[np.float32]:
    """For each heading, the worth of what a stride would show."""
    on_map, within = _window(start)
    return np.asarray((_CORRIDORS[:, *within] * worth[on_map]).sum((1, 2)))


def reserve(claimed: Mask, start: Place, to: Place) -> None:
    heading = round(math.atan2(to[1] - start[1], to[0] - start[0]) / math.tau * HEADINGS) % HEADINGS
    on_map, within = _window(start)
    claimed[on_map] |= _CORRIDORS[heading][within] > 0
