"""Learning: packs, missions, their labs and the agent course. The core imports none of it."""
