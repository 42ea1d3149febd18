"""Search by words. `searcher` reads the `query`, and `ranker` scores `candidates` by `signals` and shows `passages`."""
