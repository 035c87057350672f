"""The command line. It translates, and holds no rules."""
