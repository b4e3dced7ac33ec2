"""Mindloft: personal agents that run offline on a laptop.

The public Python API is ``mindloft.__version__`` and ``mindloft.cli.main``. The rest is internal.
"""

__version__ = "0.1.0"
