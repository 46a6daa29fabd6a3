"""The regex search: genomes, their fitness, and the bank of patterns that they join."""
