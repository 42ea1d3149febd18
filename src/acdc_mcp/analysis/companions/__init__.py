"""The unchanged files that most likely belong to a change. Start at `ranking.py`."""
