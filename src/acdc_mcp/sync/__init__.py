"""Keeps clones and indexes fresh.

`repository_list` says which repositories there are, and `repository` is one's place in the cache. The `schedule` says
which are due. The `updater` then takes the lock and, as the `leader`, runs a `refresh` for each. `locking` settles who
may write. `indexing` brings an index to any source's revision, by having workers run the `index_steps`. A workspace has
its `workspace_index` and `workspace_purge`. `prune` deletes what `usage` does not show to be in use.
"""
