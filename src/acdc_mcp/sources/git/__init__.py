"""Git repositories.

`urls` turns a URL into a `Remote`, and a `connection.Connection` talks to it. `clone.Clone` is the shallow copy, and
`commit.Commit` the source that indexing reads from it. `command` says how any git is started, and `output`
runs those that only read.
"""
