"""What depends on a file's text alone. Both states of a change share it, and a server keeps it between calls."""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from acdc_mcp.facts.cache import FactsCache
from acdc_mcp.facts.definitions import BindingsByPlace
from acdc_mcp.facts.header import Header
from acdc_mcp.facts.layout import Layout
from acdc_mcp.facts.model import Facts
from acdc_mcp.index.documents import Document
from acdc_mcp.languages import language_for
from acdc_mcp.languages.outlines import definitions_named
from acdc_mcp.syntax import Definition

_MOST_KEPT_BYTES = 4 << 20
"""This counts text. Its facts take about ten times as much memory."""
_LEAST_WEIGHT = 1000


class TextFacts:
    def __init__(self, path: str, text: bytes, cache: FactsCache) -> None:
        self._path, self._text, self._cache = path, text, cache
        self.grammar = language_for(path, text)
        self.weight = max(len(text), _LEAST_WEIGHT)
        self._definitions: dict[str, Sequence[Definition]] = {}

    @cached_property
    def facts(self) -> Facts:
        assert self.grammar
        return self._cache.get(self.grammar, self._text)

    @cached_property
    def header(self) -> Header:
        assert self.grammar
        return self._cache.header(self.grammar, self._text, lambda: self.facts)

    @cached_property
    def bindings_by_place(self) -> BindingsByPlace:
        return BindingsByPlace(self.facts)

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.facts)

    @cached_property
    def line_ends(self) -> list[int]:
        ends: list[int] = np.flatnonzero(np.frombuffer(self._text, np.uint8) == ord("\n")).tolist()
        return ends

    def definitions_named(self, name: str) -> Sequence[Definition]:
        if name not in self._definitions:
            outline = definitions_named(self._path, self._text, name)
            self._definitions[name] = outline.definitions if outline else ()
        return self._definitions[name]


class KeptTexts:
    """The texts that were used last, for all threads. The whole text is the key, so none can be stale."""

    def __init__(self, most_bytes: int = _MOST_KEPT_BYTES) -> None:
        self._kept = OrderedDict[tuple[str, bytes], TextFacts]()
        self._room, self._lock = most_bytes, threading.Lock()

    def get(self, document: Document, cache: FactsCache) -> TextFacts:
        key = (document.typed_path, document.text)
        with self._lock:
            if found := self._kept.get(key):
                self._kept.move_to_end(key)
                return found
            found = self._kept[key] = TextFacts(*key, cache)
            self._room -= found.weight
            while self._room < 0:
                self._room += self._kept.popitem(last=False)[1].weight
            return found


KEPT = KeptTexts()
