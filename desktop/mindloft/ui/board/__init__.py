"""A chess board that can be drawn, played on and pointed at."""
