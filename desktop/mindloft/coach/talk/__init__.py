"""A conversation on the board: a message is read as a call of one chess tool, which computes the answer."""
