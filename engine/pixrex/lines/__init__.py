"""Reading a line of text: find it, cut it too often, and let a model choose among the cuts."""
