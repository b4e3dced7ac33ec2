"""What a model is shown: the Thought, the state, recalled memories and summaries."""
