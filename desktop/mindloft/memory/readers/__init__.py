"""Reading the user's files into pages and tables, in a worker process."""
