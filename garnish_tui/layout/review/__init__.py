"""The lines of the review screen."""
