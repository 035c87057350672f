"""What the list and the detail pane show on each tab."""
