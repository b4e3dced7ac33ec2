"""The Chess page."""
