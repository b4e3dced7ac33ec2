"""Fetch Stockfish and the names of openings, into FOLDER or, unless they are found, the models folder.

Mindloft's own Python runs this, since the one that began set-up may have no certificates.
"""

import sys
from pathlib import Path

from mindloft.coach import supplies
from mindloft.core.folders import Folders


def main(chosen: list[str]) -> None:
    folder = Path(chosen[0]) if chosen else Folders.from_environment().chess
    for find, fetch in (
        (supplies.find_engine, supplies.fetch_engine),
        (supplies.find_openings, supplies.fetch_openings),
    ):
        if chosen or not find(folder):
            fetch(folder)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except (supplies.SupplyError, OSError) as error:
        sys.exit(str(error))
