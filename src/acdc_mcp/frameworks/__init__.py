"""What frameworks add to a language, one module each. Start at `framework.py`."""
