"""What the explorer knows and what the user has chosen, apart from any widget."""
