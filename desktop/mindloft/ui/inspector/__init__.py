"""The inspector, which shows how a reply came about."""
