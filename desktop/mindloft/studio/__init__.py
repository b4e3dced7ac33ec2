"""Building agents: saving a form, and drafting one from a description."""
