"""Learning one row at a time, as a mesh with `learning` does."""
