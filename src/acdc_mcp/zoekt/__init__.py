"""A second back end: repositories that Zoekt web servers have indexed.

For each call, `fetcher` asks the servers through `client` for the files that a `needs.Need` could be answered from.
`dialect` spells the questions, and `shortlist` picks the files worth ranking. They are indexed in memory beside the
local ones, so that every search, snippet and symbol is then the same code's work.
"""
