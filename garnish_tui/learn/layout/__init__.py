"""The lines that the learning screens show."""
