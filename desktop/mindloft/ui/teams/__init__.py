"""The Teams page."""
