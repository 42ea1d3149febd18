"""Notes on the subject of `packages`."""
