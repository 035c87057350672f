"""The review screen, and the parts that its keys act through."""
