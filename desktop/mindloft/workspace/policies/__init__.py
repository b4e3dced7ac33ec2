"""The ways of deciding a turn's next calls."""
