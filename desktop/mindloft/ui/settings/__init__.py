"""The Settings page, and the manual that it opens."""
