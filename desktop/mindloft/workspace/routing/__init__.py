"""From a message to a policy: fixed forms, triggers, the classifier, and the tools to offer."""
