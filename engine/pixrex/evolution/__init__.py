"""The one generation loop. Regexes, masks and weights are genomes under it."""
