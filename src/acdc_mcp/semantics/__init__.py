"""Finds what a reference means, from the facts of the files and the rules of their language. Start at `resolver.py`."""
