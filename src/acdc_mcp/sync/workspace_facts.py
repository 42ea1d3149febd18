"""Reads a workspace's facts before any call needs them, in a worker that yields the processor to all else."""

import os
import random
import sys
from pathlib import Path

import numpy as np

from acdc_mcp.facts.cache import FactsCache
from acdc_mcp.index.generation import open_generation
from acdc_mcp.index.roles import Role
from acdc_mcp.languages import language_for

_MOST_BYTES = 100 << 20
"""How much text to read ahead. Its facts then take a small part of their cache."""


def fill(index_root: Path, index_dir: Path) -> None:
    """A worker's job. Each goes in an order of its own, so that two servers share the work."""
    if sys.platform != "win32":
        os.nice(10)
    generation, cache = open_generation(index_dir), FactsCache(index_root)
    if generation is None:
        return
    files = []
    for segment, is_current in generation.snapshot.parts:
        is_wanted = is_current & (segment.docs["roles"] & int(Role.VENDORED | Role.GENERATED) == 0)
        files += [(segment, doc) for doc in np.flatnonzero(is_wanted).tolist()]
    random.shuffle(files)
    room = _MOST_BYTES
    for segment, doc in files:
        document = segment.document(doc)
        language = language_for(document.typed_path, document.text)
        if language and language.has_facts and document.text:
            if (room := room - len(document.text)) < 0:
                return
            cache.fill(language, document.text)
