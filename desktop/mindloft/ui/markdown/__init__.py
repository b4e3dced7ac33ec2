"""Showing Markdown safely."""
