"""Drawing what `views` has worked out: as text for a terminal, or as a web page."""
