"""The wording of the notes in `notes/library.py`."""
