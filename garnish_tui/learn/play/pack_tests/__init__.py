"""Testing that the quests and missions of a pack can be won."""
