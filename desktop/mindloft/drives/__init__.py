"""The driver system: triggers, schedules, the Inbox, goals as records, and the Monitor that rules on them."""
