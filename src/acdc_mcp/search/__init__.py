"""Answers questions about a `Corpus`. It reads indexes, writes nothing, and returns data for a front to render.

Every search starts from a `scope.Scope`. `ranked.search_ranked` takes words (`query`, `scoring`, `signals`,
`passages`), `exact.search_exact` takes a `pattern` (`narrowing`, `scanning`), and `definitions.find_symbol` takes a
name. Each returns `results.Hit`s. `files` reads and lists.
"""
