"""The tools that come with Mindloft."""
