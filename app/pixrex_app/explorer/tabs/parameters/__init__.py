"""The Parameters tab: the run's settings."""
