"""A run is a folder, written by one process. Whoever can read it can watch; write, steer."""
