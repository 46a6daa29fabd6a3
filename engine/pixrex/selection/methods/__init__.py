"""The ways to search for column weights: the genetic algorithm, and others beside it."""
