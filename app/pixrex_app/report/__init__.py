"""A run told in full: in the terminal, as JSON, or as a web page."""
