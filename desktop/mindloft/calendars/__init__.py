"""The user's calendars: a local one, files, subscriptions and CalDAV."""
