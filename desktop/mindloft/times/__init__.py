"""The one reader of times. Words become a ``Form``, by its notation or by a model, and code computes it."""
