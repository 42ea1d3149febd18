"""Answers questions about a `Corpus`. It reads indexes, writes nothing, and returns data for a front to render.

Every search starts from a `scope.Scope`, and returns `results.Hit`s. Each kind of search has a folder. They share
`scoring`, whose numbers are in `weights`. `files` reads and lists.
"""
