"""Who may write to the cache: the `lock`, a leader's `lease` of it, and `claims` on single repositories."""
