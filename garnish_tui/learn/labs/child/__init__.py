"""Runs the Linux lab in a child process, so that no line can take Garnish down."""
