"""What one text says about its names, in the same terms for every language. Start at `model.py`."""
