"""Pursuing a goal: plan it, criticise the plan, and carry it out a step at a time under the Monitor."""
