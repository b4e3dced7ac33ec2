"""Speed and quality measurements. Run one at a time: ``.venv/bin/python -m benchmarks.NAME [--quick]``."""
