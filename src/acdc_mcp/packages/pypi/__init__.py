"""Python's distributions."""
