"""The Docker lab: real containers, reached only through fixed ``docker`` arguments."""
