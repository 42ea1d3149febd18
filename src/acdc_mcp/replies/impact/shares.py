"""Gives each repository its share of a page, so that the changed one does not fill it."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from acdc_mcp.analysis.checks.lines import BrokenLine
from acdc_mcp.navigation.listing import FileRows


def in_turns(files: Sequence[FileRows]) -> list[FileRows]:
    return [files[each] for each in _order([each.repo for each in files])]


def breaks_in_turns(breaks: Sequence[BrokenLine]) -> list[BrokenLine]:
    """File by file. The certain ones stay first."""
    files = [list(lines) for _, lines in groupby(breaks, lambda it: (it.repo, it.path, it.is_certain))]
    order = _order([(each[0].repo, each[0].is_certain) for each in files])
    return sorted((line for each in order for line in files[each]), key=lambda it: not it.is_certain)


def _order(owners: Sequence[object]) -> list[int]:
    """Each owner's first place, then each one's second, and so on."""
    counts, turns = Counter[object](), []
    for owner in owners:
        turns.append(counts[owner])
        counts[owner] += 1
    return sorted(range(len(owners)), key=turns.__getitem__)
