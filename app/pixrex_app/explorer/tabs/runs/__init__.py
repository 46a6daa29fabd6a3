"""The Runs tab: listing, opening and comparing runs."""
