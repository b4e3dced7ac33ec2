"""Drives that act: an agent looks at what is new, and leaves a few suggestions."""
