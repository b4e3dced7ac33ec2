"""The Documents page, and the viewer for cited passages."""
