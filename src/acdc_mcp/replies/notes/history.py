"""The wording of the notes in `notes/history.py`."""
