"""Benchmarks that compare Garnish with an empty Textual app. `make bench` runs them."""
