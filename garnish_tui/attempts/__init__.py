"""An attempt at a quest: its workspace, the change that it holds, and their removal."""
