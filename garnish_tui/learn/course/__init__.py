"""The course that is played inside a coding agent."""
