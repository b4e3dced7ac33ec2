"""What every other package shares: errors, events, folders and worker processes."""
