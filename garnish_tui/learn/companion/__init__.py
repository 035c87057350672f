"""A read-only web page that follows a mission."""
