"""The handlers of actions. A module loads when one of its actions is first used."""
