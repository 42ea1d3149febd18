"""Keeps clones and indexes fresh.

`repository_list` says which repositories there are, and `repository` is one's place in the cache. `updater.Updater`
decides what is due and takes the `lock`; as `leader.Leader` it then runs a `refresh.Refresh` for each repository.
`indexing` brings an index to any source's revision, by running `index_steps` in the `pool` of `worker` processes.
`prune` deletes what nobody uses.
"""
