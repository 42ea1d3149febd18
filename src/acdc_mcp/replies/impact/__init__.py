"""The reply of `find_impact`. `change.py` and `upgrade.py` put it together from one module for each part."""
