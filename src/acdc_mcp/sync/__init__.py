"""Keeps clones and indexes fresh.

`repository_list` says which repositories there are, and `repository` is one's place in the cache. The `schedule` says
which are due, and `updater.Updater` takes the `lock`. As `leader.Leader` it then runs a `refresh.Refresh` for each.
These share the lock through the `tenure`, and the network through `turns`; `claims` tell other instances of them.
`indexing` brings an index to any source's revision, by running `index_steps` in the `pool` of `worker` processes.
`prune` deletes what `usage` does not show to be in use.
"""
