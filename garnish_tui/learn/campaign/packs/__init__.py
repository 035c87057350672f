"""Pack files: their format, and finding, loading and checking them."""
