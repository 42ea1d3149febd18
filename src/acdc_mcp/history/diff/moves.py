"""Pairs removed files with added ones where that is plain, in time that grows with their number alone."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from posixpath import splitext
from typing import NamedTuple

from rapidfuzz import fuzz

_COMPARED_BYTES = 4000
_ALIKE = 50
_LONGEST_ENDING = 8


class Likeness(NamedTuple):
    """As much of a file as tells whether another is the same one."""

    digest: int
    """Of its text without its own name, which a file often repeats, as in `class Cart` of `Cart.java`."""
    start: bytes

    @classmethod
    def of(cls, path: str, text: bytes) -> "Likeness":
        stem = path.rpartition("/")[2].partition(".")[0]
        return cls(hash(text.replace(stem.encode(), b"") if stem else text), text[:_COMPARED_BYTES])


def plain_moves(removed: Mapping[str, Likeness], added: Mapping[str, Likeness]) -> dict[str, str]:
    """For each added path that is a moved file, its old path.

    The files of a moved folder keep the ends of their paths, so the longest ending that only two files share goes
    first. Then come the files whose text is the same.
    """
    olds, news, sources = dict(removed), dict(added), {}

    def alone_with(key: Callable[[str, Likeness], Hashable]) -> Iterator[tuple[str, str]]:
        groups: dict[Hashable, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
        for side, files in enumerate((olds, news)):
            for path, likeness in files.items():
                groups[key(path, likeness)][side].append(path)
        return ((before[0], after[0]) for before, after in groups.values() if len(before) == len(after) == 1)

    def join(old: str, new: str) -> None:
        sources[new] = old
        del olds[old], news[new]

    for length in range(_LONGEST_ENDING, 0, -1):
        for old, new in alone_with(lambda path, _: tuple(path.split("/")[-length:])):  # noqa: B023
            is_same = olds[old] == news[new]
            if is_same or (length > 1 and fuzz.ratio(olds[old].start, news[new].start) >= _ALIKE):
                join(old, new)
    for old, new in alone_with(lambda path, likeness: (likeness.digest, splitext(path)[1])):
        if olds[old].start:
            join(old, new)
    return sources
