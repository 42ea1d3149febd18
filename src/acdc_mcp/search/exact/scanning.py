"""Runs RE2 over the candidate zones, in the mapped text."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from acdc_mcp.budget import Budget
from acdc_mcp.index.corpus import DocMask, Shard
from acdc_mcp.index.segment import Spans
from acdc_mcp.search.exact.narrowing import Zones, narrow
from acdc_mcp.search.exact.pattern import Pattern
from acdc_mcp.search.scope import Scope

_THREADED_FROM = 8 << 20
_THREADED_SPAN = 16 << 10
"""RE2 releases the GIL, but over shorter spans passing it between threads costs more than it gains."""
_MOST_THREADS = 8


def matching_files(scope: Scope, pattern: Pattern, budget: Budget) -> DocMask:
    zones, unchecked = narrow(scope, pattern, budget)
    return check(zones, unchecked, pattern, budget)


def check(zones: Zones, shards: list[Shard], pattern: Pattern, budget: Budget) -> DocMask:
    """The files with candidate zones, less those in these shards that turn out not to match."""
    is_match: DocMask = zones != 0
    if pattern.spans_lines:
        for shard in shards:
            for doc in np.flatnonzero(is_match[shard.docs]).tolist():
                is_match[shard.docs.start + doc] = not budget.is_spent() and any(
                    pattern.first_in_each_line(shard.segment.document(doc).text, budget)
                )
        return is_match
    spans = [shard.segment.spans(zones[shard.docs]) for shard in shards]
    size = sum(sum(lasts) - sum(starts) for starts, lasts in spans)

    search = pattern.matcher.searcher(budget)

    def scan(shard: Shard, its_spans: Spans) -> list[int]:
        return shard.segment.scan(its_spans, search, budget)

    if size > max(_THREADED_FROM, _THREADED_SPAN * sum(len(starts) for starts, _ in spans)):
        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
            found = list(pool.map(scan, shards, spans))
    else:
        found = list(map(scan, shards, spans))
    for shard, docs in zip(shards, found, strict=True):
        is_match[shard.docs] = False
        is_match[shard.docs][docs] = True
    return is_match
