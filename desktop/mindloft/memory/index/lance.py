"""LanceDB, imported in two thirds of the time.

It brings a client for remote catalogues, which we never call, and builds a validator for each of that
client's 366 methods. Every first search would wait for that.
"""

from unittest.mock import patch

with patch("pydantic.validate_call", lambda method: method):
    from lancedb import connect
    from lancedb.expr import col
    from lancedb.index import FTS

__all__ = ["FTS", "col", "connect"]
