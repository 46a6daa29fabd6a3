"""Datasets, the schema of their rows, and splits."""
