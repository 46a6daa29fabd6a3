"""Feature selection and weighting around k-NN: the genetic search and its rivals."""
