"""Keeps clones and indexes fresh: the only package that runs git.

`remote` turns a URL into a name, and `repository` is that name's place in the cache. `updater.Updater` decides what is
due and takes `lock`; `session.Session` then runs a `refresh.Refresh` for each repository, which uses `clone` for the
transfer and `indexing` for the index. `indexing` hands the heavy `jobs` to `workers`. `prune` deletes what nobody uses.
"""
