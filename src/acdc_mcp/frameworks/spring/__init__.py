"""Spring's events, repositories and settings. Its routes are in `controllers.py`."""
