"""Goals and workflows: writing a plan, checking it, and following it."""
