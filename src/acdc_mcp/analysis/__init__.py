"""What else a change touches.

`changes/` turns a diff into changed definitions, and opens the code twice: as it was and as it is. From there `checks/`
finds the breaks, `leftovers/` the old names that still stand, `companions/` the files that may belong to the change,
and `reach/` its dependants and tests. `upgrades/` runs the same checks on two versions of a package. `report.py` puts
the parts together, and `verdict.py` decides whether the answer is a pass.
"""
