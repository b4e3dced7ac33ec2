"""Learning workflows from goals, recognising their requests, and following them."""
