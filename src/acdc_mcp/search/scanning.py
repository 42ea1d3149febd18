"""Runs RE2 over the candidate zones, in the mapped text."""

import os
from bisect import bisect_right
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from acdc_mcp.index import postings
from acdc_mcp.index.corpus import DocMask, Shard
from acdc_mcp.search.deadline import Deadline
from acdc_mcp.search.narrowing import Zones, narrow
from acdc_mcp.search.pattern import Pattern
from acdc_mcp.search.scope import Scope

_STEP_BITS = 20
"""Neighbouring files are scanned in one call, about a megabyte at a time so that the deadline is seen."""
_THREADED_FROM = 8 << 20
_THREADED_SPAN = 16 << 10
"""RE2 releases the GIL, but over shorter spans passing it between threads costs more than it gains."""
_MOST_THREADS = 8

Spans = tuple[Shard, list[int], list[int]]
"""Where each span starts in the shard's file, and an offset in its last line."""


def matching_files(scope: Scope, pattern: Pattern, deadline: Deadline) -> DocMask:
    zones, unchecked = narrow(scope, pattern, deadline)
    return check(zones, unchecked, pattern, deadline)


def check(zones: Zones, shards: list[Shard], pattern: Pattern, deadline: Deadline) -> DocMask:
    """The files with candidate zones, less those in these shards that turn out not to match."""
    is_match: DocMask = zones != 0
    work = [_spans(shard, zones[shard.docs]) for shard in shards]
    size = sum(sum(lasts) - sum(starts) for _, starts, lasts in work)
    scan = partial(_scan, pattern, deadline)
    if size > max(_THREADED_FROM, _THREADED_SPAN * sum(len(starts) for _, starts, _ in work)):
        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
            found = list(pool.map(scan, work))
    else:
        found = list(map(scan, work))
    for shard, docs in zip(shards, found, strict=True):
        is_match[shard.docs] = False
        is_match[shard.docs][docs] = True
    return is_match


def _spans(shard: Shard, zones: Zones) -> Spans:
    docs = np.flatnonzero(zones)
    rows = shard.segment.docs[docs]
    starts, ends = postings.hulls(rows["text_start"], rows["text_end"], zones[docs])
    is_filled = starts < ends
    starts, ends = starts[is_filled], ends[is_filled]
    is_cut = np.ones(len(starts) + 1, np.bool_)
    is_cut[1:-1] = (starts[1:] != ends[:-1]) | (starts[1:] >> _STEP_BITS != starts[:-1] >> _STEP_BITS)
    return shard, starts[is_cut[:-1]].tolist(), (ends[is_cut[1:]] - 1).tolist()


def _scan(pattern: Pattern, deadline: Deadline, spans: Spans) -> list[int]:
    shard, starts, lasts = spans
    text, search = shard.segment.file, pattern.regex.search
    text_ends = shard.segment.docs["text_end"].data
    docs = []
    for start, last in zip(starts, lasts, strict=True):
        if deadline.has_passed():
            break
        end = text.find(b"\n", last)
        while start <= end and (match := search(text, start, end)):
            doc = bisect_right(text_ends, match.start())
            docs.append(doc)
            start = text_ends[doc]
    return docs
