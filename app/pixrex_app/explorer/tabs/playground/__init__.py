"""The Playground tab: the user's own regex."""
