"""The explorer: watching and steering runs in the terminal."""
