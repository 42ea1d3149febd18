"""Answers questions about a `Corpus`. It reads indexes, writes nothing, and returns data for a front to render.

Every search starts from a `scope.Scope`, and returns `results.Hit`s, whose lines `excerpts` builds. Each kind of search
has a folder. They share `scoring`, whose numbers are in `weights`. `paths` tells which file a path means,
`files` lists, `reading` picks lines, and `outlining` and `definitions` ask the parser.
"""
