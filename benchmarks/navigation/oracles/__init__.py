"""One module a language. Its `truth(checkout)` returns what `benchmarks.navigation.truth` describes."""
