"""What every layer needs: the home, versioned records, inert text. Cheap to import."""
