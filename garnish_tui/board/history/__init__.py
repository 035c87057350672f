"""A quest's earlier revisions: keeping, showing, restoring and undoing them."""
