"""Notes on the subject of `zoekt`."""
