"""Pairs each line of a changed file with its older self, by git's diff."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from rapidfuzz import fuzz

from acdc_mcp.history.diff.patches import hunk_ranges

_ALIKE = 50
"""How much of a line, in percent, an edit leaves."""
_MOST_COMPARISONS = 2500


class LineMap:
    """Lines count from 1. With no arguments, it is that of an unchanged file."""

    def __init__(self, old: bytes = b"", new: bytes = b"", diff: Sequence[str] = ()) -> None:
        """`diff` is their unified diff, without context."""
        self._texts = old, new
        self.hunks = hunk_ranges(diff)
        """Each stretch of old lines, with the new ones that replace it. Either may be empty."""
        self.removed = [old for old, _ in self.hunks if old]
        """The old lines that were removed or edited."""
        self.edited = [new for _, new in self.hunks if new]
        """The new lines that were added or edited."""

    def older(self, line: int) -> int | None:
        """None for a line that is wholly new."""
        return self._other(line, 1)

    def newer(self, line: int) -> int | None:
        """None for a line that is gone."""
        return self._other(line, 0)

    def is_edited(self, line: int) -> bool:
        place = bisect_right(self.edited, line, key=lambda lines: lines.start)
        return place > 0 and line in self.edited[place - 1]

    def _other(self, line: int, side: int) -> int | None:
        place = bisect_right(self.hunks, line, key=lambda hunk: hunk[side].start)
        if place == 0:
            return line
        own, other = self.hunks[place - 1][side], self.hunks[place - 1][1 - side]
        return self._partners[side].get(line) if line in own else line - own.stop + other.stop

    @cached_property
    def _partners(self) -> tuple[dict[int, int], dict[int, int]]:
        """Of the lines in hunks: for old ones the new, and for new ones the old.

        Lines that kept their text go together first, within a hunk and then across the file. Then come similar ones.
        """
        olds, news = ([b"", *(line.strip() for line in text.split(b"\n"))] for text in self._texts)
        newer: dict[int, int] = {}
        older: dict[int, int] = {}
        everywhere = ([it for each in self.removed for it in each], [it for each in self.edited for it in each])
        rounds = [*((_same, hunk) for hunk in self.hunks), (_same, everywhere), *((_similar, it) for it in self.hunks)]
        for pair_lines, (before, after) in rounds:
            open_olds = {line: olds[line] for line in before if line not in newer}
            for old, new in pair_lines(open_olds, {line: news[line] for line in after if line not in older}):
                if old not in newer and new not in older:
                    newer[old], older[new] = new, old
        return newer, older


def _same(olds: dict[int, bytes], news: dict[int, bytes]) -> Iterator[tuple[int, int]]:
    waiting = defaultdict(list)
    for line in reversed(olds):
        waiting[olds[line]].append(line)
    for line, text in news.items():
        if waiting[text]:
            yield waiting[text].pop(), line


def _similar(olds: dict[int, bytes], news: dict[int, bytes]) -> Iterator[tuple[int, int]]:
    """The most alike first. In a long hunk, a line is compared only with the one at its own place."""
    if len(olds) * len(news) <= _MOST_COMPARISONS:
        pairs = [(old, new) for old in olds for new in news]
    else:
        pairs = list(zip(olds, news, strict=False))
    scored = sorted((-fuzz.ratio(olds[old][:500], news[new][:500]), old, new) for old, new in pairs)
    return ((old, new) for score, old, new in scored if -score >= _ALIKE or len(pairs) == 1)
