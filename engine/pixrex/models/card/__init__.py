"""A scorecard as a person reads it: the table, each class's portrait, and the sum for one image."""
