"""Where text comes from. Indexing knows a `source.Source` and nothing else; each folder here has one kind."""
