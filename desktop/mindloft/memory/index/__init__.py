"""The LanceDB index of vectors and full text. It can always be rebuilt from SQLite."""
