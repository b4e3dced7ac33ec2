"""The central workspace: working memory builds each Thought, and the Thought Stream runs turns."""
