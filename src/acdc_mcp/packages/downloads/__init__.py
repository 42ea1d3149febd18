"""Gets another version of an installed package with the user's own package manager, whose mirror and login apply.

`download` decides whether a registry may be asked, and which. `manager` runs a manager away from the project, and one
module for each ecosystem knows its commands, its lock files and its settings. No package's code runs.
"""
