"""The wording of the notes in `notes/workspace.py`."""
