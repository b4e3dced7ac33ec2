"""A small society, after Generative Agents."""
