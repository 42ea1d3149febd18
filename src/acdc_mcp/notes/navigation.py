"""Notes on the subject of `navigation`."""
