"""The wording of the notes in `notes/packages.py`."""
