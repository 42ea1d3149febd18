"""Other versions of a repository, what differs between two, and the commits that led to one.

Start at `api`. It opens a `timeline.Timeline`, which resolves a ref and gives the git objects behind it. From there,
`diff/` compares two states and `log/` searches the commits. The other modules keep fetched things in the cache:
`store` says where, and `fetching` and `version_index` put them there.
"""
