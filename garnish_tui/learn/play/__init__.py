"""Playing packs and missions, alone or with an agent."""
