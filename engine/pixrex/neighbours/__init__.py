"""Exact nearest neighbours under column weights, with one rule for ties."""
