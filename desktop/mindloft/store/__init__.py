"""The record: SQLite with its migrations and backups, settings, secrets and the folder lock."""
