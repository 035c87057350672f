"""Mission files: their format and its rules."""
