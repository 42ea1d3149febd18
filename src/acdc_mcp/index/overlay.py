"""A saved index, with the files that differ from it held in memory.

Beside each document stands the stamp of a file that was seen to have its text. The documents that count are those
whose stamps are on disk now, so an unchanged file is neither read nor looked up by its path.
"""

from collections.abc import Collection, Iterable, Mapping
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from acdc_mcp.index.documents import Document
from acdc_mcp.index.segment import Segment
from acdc_mcp.index.snapshot import Part, Snapshot

Stamps = NDArray[np.int64]
UNKNOWN = 0
Masks = dict[Segment, NDArray[np.bool_]]

Slot = tuple[Segment, int]
"""A segment, and the number of a document in it."""


class Overlay:
    def __init__(self, base: Snapshot | None, known: Mapping[str, Stamps]) -> None:
        """`known` has the stamps of some of the base's segments, by their names."""
        self.base = base
        self.stamps: dict[Segment, Stamps] = {}
        self._is_live = dict(base.parts if base else ())
        for segment, is_live in self._is_live.items():
            stamps = known.get(segment.name, ())
            is_usable = len(stamps) == len(is_live)
            self.stamps[segment] = np.where(is_live, stamps if is_usable else UNKNOWN, UNKNOWN).astype(np.int64)

    def in_memory(self) -> list[Segment]:
        return [segment for segment in self.stamps if not segment.name]

    def match(self, on_disk: Stamps) -> tuple[Masks, NDArray[np.bool_]]:
        """Which documents of each segment are on disk, and which of the files on disk have no document."""
        order = on_disk.argsort()
        in_order = on_disk[order]
        is_missing = np.ones(len(on_disk), np.bool_)
        masks = {}
        for segment, stamps in self.stamps.items():
            nearest = in_order[:-1].searchsorted(stamps)
            masks[segment] = in_order[nearest] == stamps if len(on_disk) else np.zeros(len(stamps), np.bool_)
            is_missing[order[nearest[masks[segment]]]] = False
        return masks, is_missing

    def parts(self, masks: Masks) -> tuple[Part, ...]:
        """The documents that count, given the last `match`. A segment in memory that has none is dropped."""
        for segment in self.in_memory():
            if not masks[segment].any():
                del self.stamps[segment]
        return tuple((segment, mask) for segment, mask in masks.items() if mask.any())

    def forget(self, doubted: Collection[int]) -> None:
        if not doubted:
            return
        for stamps in self.stamps.values():
            stamps[np.isin(stamps, list(doubted))] = UNKNOWN

    def slots(self, paths: Collection[str]) -> dict[str, list[Slot]]:
        """The documents that have these paths, whatever their text."""
        hashes = np.fromiter(map(hash, paths), np.int64, len(paths))
        found: dict[str, list[Slot]] = {path: [] for path in paths}
        for segment in self.stamps:
            is_wanted = np.isin(segment.path_hashes, hashes) & self._is_live.get(segment, True)
            for doc in np.flatnonzero(is_wanted).tolist():
                found.get(segment.path(doc), []).append((segment, doc))
        return found

    def reuse(self, document: Document, stamp: int, slots: Iterable[Slot]) -> bool:
        """Takes the file in if one of these documents is the same."""
        for segment, doc in slots:
            if segment.document(doc) == document:
                self.stamps[segment][doc] = stamp
                return True
        return False

    def add(self, documents: Iterable[Document], stamps: Mapping[str, int]) -> None:
        from acdc_mcp.index.builder import segments_in_memory

        for segment in segments_in_memory(documents):
            self.stamps[segment] = np.array([stamps[path] for path in segment.paths()], np.int64)

    def differences(self, paths: Collection[str], on_disk: Stamps) -> set[str]:
        """The paths that must change for the base to hold just these files."""
        masks, _ = self.match(on_disk)
        in_base: set[str] = set()
        same: set[str] = set()
        for segment, is_live in self._is_live.items():
            in_base.update(compress(segment.paths(), is_live.tolist()))
            same.update(compress(segment.paths(), masks[segment].tolist()))
        return in_base.union(paths) - same
