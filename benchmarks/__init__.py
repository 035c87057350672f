"""How fast Garnish is, beside an empty Textual app. `make bench` runs it."""
