"""Specialists: the tools that compute, fetch and act, all behind ``core.tools.Tool``."""
