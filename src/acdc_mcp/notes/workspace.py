"""Notes on the subject of `workspace`."""
