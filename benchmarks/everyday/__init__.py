"""Casual conversations over a realistic home, judged by the figure given or by what was really stored."""
