"""Gives each repository its share of a page, so that the changed one does not fill it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count

from acdc_mcp.analysis.checks.lines import BrokenLine
from acdc_mcp.navigation.listing import FileRows
from acdc_mcp.replies.impact.breaks import by_file


def in_turns(files: Sequence[FileRows]) -> list[FileRows]:
    """Each repository's first file, then each one's second, and so on."""
    turns: dict[str, Iterator[int]] = defaultdict(count)
    return sorted(files, key=lambda it: next(turns[it.repo]))


def breaks_in_turns(breaks: Sequence[BrokenLine]) -> list[BrokenLine]:
    """The same, but the certain ones stay first."""
    turns: dict[tuple[str, bool], Iterator[int]] = defaultdict(count)
    files = sorted(by_file(breaks), key=lambda it: (not it[0].is_certain, next(turns[it[0].repo, it[0].is_certain])))
    return [line for lines in files for line in lines]
