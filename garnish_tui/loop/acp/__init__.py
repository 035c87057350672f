"""Running an agent over version 1 of the Agent Client Protocol."""
