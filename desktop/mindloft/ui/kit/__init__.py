"""The pieces from which every page is built."""
