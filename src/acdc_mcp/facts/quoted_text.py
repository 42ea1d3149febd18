"""The parts of a file that a program can read as text, joined so that a search passes over the code between them."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

from msgspec import Struct

from acdc_mcp.facts.model import Facts

_DIRECTIVE = re.compile(rb"//\w+:")


class QuotedText(Struct, array_like=True, gc=False):
    text: bytes
    starts: bytes
    offsets: bytes
    """These are arrays of integers. They say where each part starts in the file, and where in `text`."""

    def places_of(self, piece: bytes) -> Iterator[int]:
        """Gives offsets in the file."""
        starts, offsets, at = memoryview(self.starts).cast("I"), memoryview(self.offsets).cast("I"), -1
        while (at := self.text.find(piece, at + 1)) >= 0:
            part = bisect_right(offsets, at) - 1
            yield starts[part] + at - offsets[part]


def quoted_text(text: bytes, facts: Facts, is_markup: bool) -> QuotedText:
    """Takes the strings, and the comments that direct a compiler. Of markup, it takes all but the comments."""
    spans = _pairs([0, *facts.comments, len(text)] if is_markup else facts.string_texts)
    spans += (each for each in _pairs(facts.comments) if _DIRECTIVE.match(text, each[0]))
    spans.sort()
    starts = array("I", (start for start, _ in spans))
    offsets = array("I", accumulate((end - start + 1 for start, end in spans), initial=0))
    return QuotedText(b"\n".join(text[start:end] for start, end in spans), starts.tobytes(), offsets.tobytes())


def _pairs(edges: list[int]) -> list[tuple[int, int]]:
    return list(zip(edges[::2], edges[1::2], strict=True))
