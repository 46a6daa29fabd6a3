"""How good a set of column weights is, on the training rows."""
