"""Quick ask: a small box over any app, and the system-wide shortcut that opens it."""
