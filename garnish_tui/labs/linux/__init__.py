"""The Linux lab: an in-memory shell, and what it lacks of a real machine."""
