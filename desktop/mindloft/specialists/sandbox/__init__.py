"""Running Python that a model wrote, within limits and with no files or network."""
