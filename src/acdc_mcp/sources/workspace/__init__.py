"""A project's folder as it is on disk. `checkout` says which files belong to it, and `working_tree` follows them."""
