"""What the course needs of each agent: installing, launching and locking its tools."""
