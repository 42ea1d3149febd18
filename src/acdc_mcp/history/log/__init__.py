"""Finds commits. Start at `search`, which picks among `commits` (by message, path or text), `symbols` and `lines`."""
