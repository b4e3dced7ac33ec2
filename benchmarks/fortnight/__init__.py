"""A simulated fortnight in which an agent looks for things worth suggesting."""
