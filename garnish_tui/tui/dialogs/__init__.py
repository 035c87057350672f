"""Windows that open over the board."""
