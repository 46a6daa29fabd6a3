"""What a run leaves behind: features and a classifier, stored as JSON and arrays."""
