"""The packages that a project depends on. Each folder here is one ecosystem, with its row in `projects`.

An ecosystem reports what is installed to a `survey`, by reading what its package managers left on disk. `installs`
follows those packages, and `store` keeps their indexes. Only `download` runs a package manager, and no package's code.

A workspace may be hostile, and so may every path that its links and manifests spell. A folder outside it is read only
if it proves to be the package that was asked for, and no link inside a package is followed.
"""
