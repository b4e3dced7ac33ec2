"""Tables with typed columns, and exact answers to questions about them."""
