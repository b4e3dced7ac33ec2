"""The ways in which a turn can be answered. They are tried in order, the cheapest and surest first."""
