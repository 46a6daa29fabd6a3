"""The one process that writes a run, and how others start, steer and stop it."""
