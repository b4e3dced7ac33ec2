"""Putting a reply into words, from the chat, documents, pictures or the board."""
