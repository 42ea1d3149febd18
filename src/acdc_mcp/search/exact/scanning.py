"""Runs RE2 over the candidate zones, in the mapped text."""

import os
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from acdc_mcp.budget import Budget
from acdc_mcp.index.corpus import Corpus, DocMask, Docs, Shard
from acdc_mcp.index.postings import ALL_ZONES, MAX_DOCS, ZONES, Zones, zone_sizes
from acdc_mcp.index.segment import Spans
from acdc_mcp.index.vocabulary import Search
from acdc_mcp.search.exact.narrowing import narrow
from acdc_mcp.search.exact.pattern import Pattern
from acdc_mcp.search.scope import Scope

_STEP_BITS = 20
"""Neighbouring files are scanned in one call, about a megabyte at a time so that a scan can be stopped."""
_SMALL_GAP = 1500
"""Scanning a gap of this many bytes costs no more than another call of RE2."""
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
    return matching_zones(scope, pattern, budget).zones.astype(np.bool_)


def matching_zones(scope: Scope, pattern: Pattern, budget: Budget) -> Matches:
    certain, zones = narrow(scope, pattern, budget)
    if pattern.spans_lines:
        for doc in np.flatnonzero(zones).tolist():
            shard, local = scope.corpus.locate(doc)
            if not budget.is_spent() and any(pattern.first_in_each_line(shard.segment.document(local).text, budget)):
                certain[doc] = ALL_ZONES
        return Matches(certain, 0)
    size, batches = 0, []
    for shard, spans, its_size in _spans(scope.corpus, scope.shards, zones):
        has_odd_case = np.count_nonzero(zones[shard.docs][scope.corpus.has_odd_case[shard.docs]])
        batches.append((shard, spans, (pattern.matcher if has_odd_case else pattern.plain_matcher).searcher(budget)))
        size += its_size

    def scan(batch: tuple[Shard, Spans, Search]) -> None:
        shard, spans, search = batch
        docs = shard.segment.scan(spans, search, budget) + shard.docs.start
        certain[docs] = zones[docs]

    if size > max(_THREADED_FROM, _THREADED_SPAN * sum(spans.shape[1] for _, spans, _ in batches)):
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
            list(pool.map(scan, batches))
    else:
        list(map(scan, batches))
    return Matches(certain, size)


def _spans(corpus: Corpus, shards: list[Shard], zones: Zones) -> Iterator[tuple[Shard, Spans, int]]:
    """What must be read to cover the zones, and its size. Numpy takes the files of many shards in one step."""
    candidates, shard_starts = (zones != 0).nonzero()[0], [*(shard.docs.start for shard in shards), len(zones)]
    for at in range(0, len(candidates), MAX_DOCS):
        docs = candidates[at : at + MAX_DOCS]
        bits = np.unpackbits(zones[docs], bitorder="little").view(np.bool_).nonzero()[0]
        docs = docs[bits // ZONES]
        starts, ends = corpus.text_starts[docs], corpus.text_ends[docs]
        sizes = zone_sizes(starts, ends)
        firsts = starts + bits % ZONES * sizes
        is_filled = firsts < ends
        docs, starts, ends = docs[is_filled], firsts[is_filled], np.minimum(ends, firsts + sizes)[is_filled]
        # Ranges join where they touch, or nearly do within one file. Each of these arrays is by pair of neighbours.
        is_apart = starts[1:] - ends[:-1] > np.where(docs[1:] == docs[:-1], _SMALL_GAP, 0)
        is_cut = np.ones(len(docs) + 1, np.bool_)
        is_cut[1:-1] = is_apart | (starts[1:] >> _STEP_BITS != starts[:-1] >> _STEP_BITS)
        is_cut[docs.searchsorted(shard_starts)] = True
        docs = docs[is_cut[:-1]]
        spans = np.array([starts[is_cut[:-1]], ends[is_cut[1:]] - 1, corpus.text_ends[docs]])
        for shard, (first, end) in zip(shards, pairwise(docs.searchsorted(shard_starts).tolist()), strict=True):
            if first < end:
                yield shard, spans[:, first:end], int((spans[1, first:end] - spans[0, first:end]).sum())


def count_lines(corpus: Corpus, matches: Matches, docs: Docs, pattern: Pattern, budget: Budget) -> int | None:
    """How many lines of these files match. None if counting would add more than about a tenth to the call's time.

    The cost is reckoned in bytes and not timed, so that the same search always gives the same reply.
    """
    allowance = _ALWAYS_AFFORDED + matches.bytes_scanned // 10
    starts, ends = corpus.text_starts[docs], corpus.text_ends[docs]
    allowance -= int(np.minimum(ends - starts, zone_sizes(starts, ends) * np.bitwise_count(matches.zones[docs])).sum())
    allowance -= len(docs) * _FILE_COST
    if len(docs) * _LINE_COST > allowance:
        return None
    texts = (b"".join(text for _, text in corpus.zones(doc, matches.zones.item(doc))) for doc in docs.tolist())
    most, omissions = allowance // _LINE_COST, len(budget.omissions)
    lines = (line for text in texts for line in pattern.first_in_each_line(text, budget))
    count = sum(1 for _ in islice(lines, most + 1))
    return count if count <= most and len(budget.omissions) == omissions else None
