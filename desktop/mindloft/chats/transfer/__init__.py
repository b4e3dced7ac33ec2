"""Exporting chats, and importing our own exports and ChatGPT's."""
