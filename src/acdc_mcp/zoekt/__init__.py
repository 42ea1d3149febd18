"""Repositories that Zoekt web servers have indexed, behind the interface `search.external.ExternalIndex`.

`fleet` implements that interface, and `servers` keeps each server's list of repositories. For one request, `gathering`
asks all servers at once, and `fetcher` gets the files from each. `dialect` spells the queries, and `shortlist` picks
the files that are worth ranking.
"""
