"""Entries of `--git-repos-urls` that must be looked up before anyone knows which repositories they mean.

`finder.Finder` is such an entry: an `organisation` on a forge, a `local_folder`, or a `pasted_page` whose ref is
unclear. `url_entries` tells them apart. `dialects` holds what differs between forges, `logins` finds the token, and
`api_client` speaks HTTP. Nothing here remembers a list: `sync/discovery.py` does.
"""
