"""The lines, in any kind of file, that still spell what a change renamed or removed. Start at `report.py`."""
