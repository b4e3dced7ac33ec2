"""The router: parsers first, then a classifier, and the model only when that is unsure."""
