"""Who may write to the cache: the `lock`, a leader's `lease` of it, and its `claims` on single repositories."""
