"""Notes on the subject of `search`."""
