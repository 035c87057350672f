"""One board on several machines, through a git repository of its own."""
