"""Reading positions, moves and games as people write them. Nothing is dropped in silence."""
