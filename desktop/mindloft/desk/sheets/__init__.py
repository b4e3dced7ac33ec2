"""Editing a workbook in its own markup, so that whatever is not touched stays as it is."""
