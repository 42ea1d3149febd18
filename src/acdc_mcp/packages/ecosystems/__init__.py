"""The packages that a project has installed, found by reading what its package managers left on disk.

`projects` has the table of ecosystems, and one module for each reports `installed.Package`s to a `survey.Survey`.
`package_files` then lists and reads each package. Nothing here runs a package manager, or writes.

A workspace may be hostile, and so may every path that its links and manifests spell. A folder outside it is read only
if it proves to be the package that was asked for, and no link inside a package is followed.
"""
