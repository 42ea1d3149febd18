"""Finds the lines that a change breaks. A break is a problem that is there after the change and was not before."""
