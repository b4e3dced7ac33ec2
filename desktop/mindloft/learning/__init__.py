"""How agents get better with use: examples, lessons, adapters and reflection, and the test that shows it."""
