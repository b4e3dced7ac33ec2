"""Reminders, alarms, timers and the calendar, in people's own words."""
