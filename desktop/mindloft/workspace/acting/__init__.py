"""Using tools in a turn: choosing them, asking for approval, running them, and wording what they gave."""
