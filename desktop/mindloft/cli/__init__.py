"""The command line."""

from collections.abc import Sequence


def main(argv: Sequence[str] | None = None) -> int:
    """Run ``mindloft`` with these arguments, by default the process's own, and return its exit status."""
    from mindloft.cli.entry import run

    return run(argv)
