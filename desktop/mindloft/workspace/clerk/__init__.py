"""From a request in everyday words to calls of the desk's tools."""
