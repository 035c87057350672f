"""The Linux lab: an in-memory shell, with added commands, file owners and processes."""
