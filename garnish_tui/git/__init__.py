"""Running git, and making repositories that borrow from the person's."""
