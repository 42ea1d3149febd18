"""Other versions of a repository, what differs between two, and the commits that led to one.

`refs` finds the branch or tag that a caller means. `store` says where fetched things are kept, and `fetching` and
`version_index` put them there. `objects` reads them, and a workspace's, without any configuration or network.
`comparisons` lists the files that differ, `api_changes` their definitions and `patches` their lines. `commits`,
`symbol_history` and `first_tags` answer questions about the past.
"""
