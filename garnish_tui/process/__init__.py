"""Starting programs, and cancelling the jobs that they belong to."""
