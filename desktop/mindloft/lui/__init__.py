"""The language user interface: results become widgets, and clicks become words."""
