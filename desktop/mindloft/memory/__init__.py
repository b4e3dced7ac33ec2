"""Long-term memory and the user's documents. SQLite is the record; LanceDB is what gets searched."""
