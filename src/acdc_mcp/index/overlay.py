"""A saved index, with the files that differ from it held in memory."""

from collections.abc import Collection, Iterable

import numpy as np

from acdc_mcp.index.builder import segments_in_memory
from acdc_mcp.index.documents import Document
from acdc_mcp.index.segment import Segment
from acdc_mcp.index.snapshot import Part, Snapshot

Place = tuple[Segment, int]


class Overlay:
    """Holds no file at first. Each is put in by `reuse` or by `add`."""

    def __init__(self, base: Snapshot | None) -> None:
        self.base = base
        self._in_base: dict[str, Place] = {}
        self._places: dict[str, Place] = {}
        self._masks = {segment: np.zeros_like(mask) for segment, mask in (base.parts if base else ())}
        for segment, is_current in base.parts if base else ():
            paths = segment.paths()
            self._in_base |= {paths[doc]: (segment, doc) for doc in np.flatnonzero(is_current).tolist()}

    def may_hold(self, path: str, size: int) -> bool:
        """Whether `reuse` could succeed, which is told without reading the file."""
        return any(segment.docs["size"].item(doc) == size for segment, doc in self._candidates(path))

    def reuse(self, document: Document) -> bool:
        """Puts the file in if its very text is indexed already."""
        for segment, doc in self._candidates(document.path):
            if segment.document(doc) == document:
                self._put(document.path, (segment, doc))
                return True
        return False

    def add(self, documents: Iterable[Document]) -> None:
        for segment in segments_in_memory(documents):
            self._masks[segment] = np.zeros(len(segment.docs), np.bool_)
            for doc, path in enumerate(segment.paths()):
                self._put(path, (segment, doc))

    def remove(self, path: str) -> None:
        if place := self._places.pop(path, None):
            segment, doc = place
            self._masks[segment][doc] = False
            if not segment.name and not self._masks[segment].any():
                del self._masks[segment]

    def keep_from(self, older: "Overlay") -> set[str]:
        """Puts in the files that both bases hold in the same segment, and returns their paths."""
        kept = {path for path, place in older._places.items() if self._in_base.get(path) == place}
        for path in kept:
            self._put(path, self._in_base[path])
        return kept

    def differences(self, paths: Collection[str]) -> set[str]:
        """What must change for the base to hold just these paths, as they are here."""
        same = {path for path, place in self._places.items() if self._in_base.get(path) == place}
        return {*paths, *self._in_base} - same

    def in_memory(self) -> list[Segment]:
        return [segment for segment in self._masks if not segment.name]

    def parts(self) -> tuple[Part, ...]:
        return tuple((segment, mask.copy()) for segment, mask in self._masks.items() if mask.any())

    def _candidates(self, path: str) -> list[Place]:
        return [place for place in (self._in_base.get(path), self._places.get(path)) if place]

    def _put(self, path: str, place: Place) -> None:
        if self._places.get(path) != place:
            self.remove(path)
            self._places[path] = place
            self._masks[place[0]][place[1]] = True
