"""The form for a trigger, and the page that lists them all."""
