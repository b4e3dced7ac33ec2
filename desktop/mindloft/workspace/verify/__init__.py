"""Checks on what a model wrote: its claims, citations, figures and arguments."""
