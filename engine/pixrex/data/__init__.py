"""Files and named sets become datasets; datasets become splits."""
