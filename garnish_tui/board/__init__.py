"""The use cases and the read model that every front end calls."""
