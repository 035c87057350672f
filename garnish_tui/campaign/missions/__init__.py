"""Mission files: their format, and loading and checking them."""
