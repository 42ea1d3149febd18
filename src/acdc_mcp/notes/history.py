"""Notes on the subject of `history`."""
