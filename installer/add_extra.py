"""Install one of the groups of packages that wait for their first use. The app runs this.

python3 installer/add_extra.py ocr|speech|torch
"""

import sys

import environment
from running import SetupError

if __name__ == "__main__":
    if len(sys.argv) != 2 or sys.argv[1] not in environment.EXTRAS:
        sys.exit(__doc__)
    try:
        environment.stamp_of(sys.argv[1]).unlink(missing_ok=True)  # Whatever it says, something is missing.
        environment.provide([sys.argv[1]])
    except (SetupError, OSError) as error:
        sys.exit(str(error))
