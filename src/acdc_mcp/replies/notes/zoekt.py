"""The wording of the notes in `notes/zoekt.py`."""
