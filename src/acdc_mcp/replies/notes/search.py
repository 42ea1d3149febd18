"""The wording of the notes in `notes/search.py`."""
