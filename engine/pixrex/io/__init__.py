"""Files and named sets become datasets, and inputs become rows for a model."""
