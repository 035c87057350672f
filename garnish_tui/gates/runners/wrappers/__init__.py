"""What stands in front of ``go`` and ``cargo`` on the PATH, since no variable makes them report.

These modules run inside the gate, and import only the standard library.
"""
