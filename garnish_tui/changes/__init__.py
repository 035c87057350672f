"""A quest's own change to the code: its workspace, its diff, and landing it."""
