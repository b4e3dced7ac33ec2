"""From a board and the engine's lines to sentences that are true of them."""
