"""Runs RE2 over the candidate zones, in the mapped text."""

import os
from itertools import islice
from typing import NamedTuple

import numpy as np

from acdc_mcp.budget import Budget
from acdc_mcp.index.corpus import Corpus, DocMask, Docs, Shard, shards_with
from acdc_mcp.index.postings import ALL_ZONES, Zones
from acdc_mcp.index.segment import Spans
from acdc_mcp.search.exact.narrowing import narrow
from acdc_mcp.search.exact.pattern import Pattern
from acdc_mcp.search.scope import Scope

_THREADED_FROM = 8 << 20
_THREADED_SPAN = 16 << 10
"""RE2 releases the GIL, but over shorter spans passing it between threads costs more than it gains."""
_MOST_THREADS = 8
# The cost of counting lines, as the bytes that RE2 could scan in the same time.
_ALWAYS_AFFORDED = 600_000
_FILE_COST = 3000
_LINE_COST = 1500


class Matches(NamedTuple):
    zones: Zones
    """Those that may hold a match. Each file that has any does hold one."""
    bytes_scanned: int


def matching_files(scope: Scope, pattern: Pattern, budget: Budget) -> DocMask:
    is_match: DocMask = matching_zones(scope, pattern, budget).zones != 0
    return is_match


def matching_zones(scope: Scope, pattern: Pattern, budget: Budget) -> Matches:
    certain, zones = narrow(scope, pattern, budget)
    shards = shards_with(scope.shards, zones) if zones.any() else []
    if pattern.spans_lines:
        for shard in shards:
            for doc in np.flatnonzero(zones[shard.docs]).tolist():
                if not budget.is_spent() and any(pattern.first_in_each_line(shard.segment.document(doc).text, budget)):
                    certain[shard.docs.start + doc] = ALL_ZONES
        return Matches(certain, 0)
    spans = [shard.segment.spans(zones[shard.docs]) for shard in shards]
    size = sum(sum(lasts) - sum(starts) for starts, lasts in spans)
    search = pattern.matcher.searcher(budget)

    def scan(shard: Shard, its_spans: Spans) -> list[int]:
        return shard.segment.scan(its_spans, search, budget)

    if size > max(_THREADED_FROM, _THREADED_SPAN * sum(len(starts) for starts, _ in spans)):
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
            found = list(pool.map(scan, shards, spans))
    else:
        found = list(map(scan, shards, spans))
    for shard, docs in zip(shards, found, strict=True):
        certain[shard.docs][docs] = zones[shard.docs][docs]
    return Matches(certain, size)


def count_lines(corpus: Corpus, matches: Matches, docs: Docs, pattern: Pattern, budget: Budget) -> int | None:
    """How many lines of these files match. None if counting would add more than about a tenth to the call's time.

    The cost is reckoned in bytes and not timed, so that the same search always gives the same reply.
    """
    allowance = _ALWAYS_AFFORDED + matches.bytes_scanned // 10
    if len(docs) * (_FILE_COST + _LINE_COST) > allowance:
        return None
    texts = []
    for doc in docs.tolist():
        shard, local = corpus.locate(doc)
        texts.append(shard.segment.text_in_zones(local, matches.zones.item(doc)))
        allowance -= len(texts[-1]) + _FILE_COST
        if allowance < 0:
            return None
    most, omissions = allowance // _LINE_COST, len(budget.omissions)
    lines = (line for text in texts for line in pattern.first_in_each_line(text, budget))
    count = sum(1 for _ in islice(lines, most + 1))
    return count if count <= most and len(budget.omissions) == omissions else None
