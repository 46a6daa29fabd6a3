"""The Results tab: the finished model on the test rows."""
