"""Search by words. `ranker` reads the `query`, picks `candidates`, scores them by `signals`, and shows `passages`."""
