"""A project's folder as it is on disk.

`checkout` asks git which files belong to it, `scanner` stamps them, and `working_tree` indexes those that have changed.
`unsearched_parts` names what belongs to the project and is not among those files.
"""
