"""The native widgets that a reply can carry."""
