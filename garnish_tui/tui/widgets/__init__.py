"""The widgets that draw the board."""
