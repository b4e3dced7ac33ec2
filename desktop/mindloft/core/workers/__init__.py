"""Native code runs in child processes that can be cancelled and restarted, and that die with us."""
