"""The Evolve tab: the search as it goes."""
