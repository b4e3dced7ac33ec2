"""Talking to an agent, and hearing it answer."""
