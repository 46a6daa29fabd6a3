"""Feature selection and weighting around k-NN."""
