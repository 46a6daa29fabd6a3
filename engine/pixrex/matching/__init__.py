"""Regexes matched against many binarized images at once, exactly as Python's `re` would.

regex -> syntax tree -> program -> automaton -> bit-sliced kernel -> counts by region, or spans
"""
