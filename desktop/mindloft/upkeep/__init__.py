"""Looking after an installation: what it needs to work offline, its storage, and uninstalling."""
