"""What the keys do. A module loads when one of its actions is first used."""
