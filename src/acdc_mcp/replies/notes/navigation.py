"""The wording of the notes in `notes/navigation.py`."""
