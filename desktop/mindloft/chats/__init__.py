"""Conversations: trees of messages, with their summaries and traces."""
