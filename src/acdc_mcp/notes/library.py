"""Notes on the subject of `library`."""
