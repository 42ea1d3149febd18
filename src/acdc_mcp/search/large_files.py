"""Text files over the size limit. They are in no index, so they are read from their source, a block at a time."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from typing import IO

import numpy as np
import webencodings

from acdc_mcp.budget import Budget
from acdc_mcp.errors import UsageError
from acdc_mcp.index.documents import FileKind, is_binary
from acdc_mcp.search.exact.pattern import Pattern
from acdc_mcp.search.results import Excerpt, Hit, Line, Page, Results, excerpts_at
from acdc_mcp.search.scope import Scope

Opener = Callable[[int], AbstractContextManager[IO[bytes]]]
"""Opens a file of the corpus by its number, or raises `UsageError`."""

BLOCK_BYTES = 4 << 20
_CHUNK_BYTES = 1 << 18
_KEPT_AROUND = 300


@dataclass(frozen=True)
class Block:
    text: bytes
    """Whole lines, in the form that a `Document` has them."""
    first_line: int
    is_cut: bool = False
    """Whether it is one piece of a line that is longer than a block. The next block goes on with that line."""


def blocks_of(open_file: Opener, doc: int, budget: Budget) -> Iterator[Block]:
    """None at all for a binary file."""
    with open_file(doc) as stream:
        start = stream.read(_CHUNK_BYTES)
        if is_binary(start):
            return
        chunks, _ = webencodings.iter_decode(chain([start], iter(partial(stream.read, _CHUNK_BYTES), b"")), "utf-8")
        waiting, line = bytearray(), 1
        for chunk in chunks:
            if budget.is_spent():
                return
            waiting += chunk.encode()
            if len(waiting) >= BLOCK_BYTES:
                end = waiting.rfind(b"\n") + 1
                text = bytes(waiting[: end or None]).replace(b"\r\n", b"\n")
                yield Block(text, line) if end else Block(text + b"\n", line, is_cut=True)
                line += text.count(b"\n")
                del waiting[: end or None]
        if waiting:
            yield Block(bytes(waiting).replace(b"\r\n", b"\n").removesuffix(b"\n") + b"\n", line)


def add_large_files(
    found: Results, scope: Scope, pattern: Pattern, page: Page, open_file: Opener, budget: Budget
) -> Results:
    """The large files that match come after all that the index found."""
    read, docs = partial(_excerpts, scope, pattern, open_file, budget), []
    for doc in sorted(scope.of_kind(FileKind.TOO_LARGE).tolist(), key=scope.corpus.address):
        if budget.is_spent():
            break
        try:
            if next(read(doc, 0), None):
                docs.append(doc)
        except UsageError as error:
            budget.omit(str(error))
    on_page = docs[max(0, page.offset - found.total) : max(0, page.end - found.total)]
    hits = [
        Hit(*scope.corpus.address(doc), True, _read_in_turns(partial(read, doc, page.context_lines))) for doc in on_page
    ]
    every = None if found.docs is None else np.append(found.docs, np.array(docs, np.intp))
    notes = [] if docs and not found.total else found.notes  # those explain why nothing was found
    return replace(found, total=found.total + len(docs), hits=found.hits + hits, notes=notes, docs=every)


def _read_in_turns(read: Callable[[], Iterator[Excerpt]]) -> Iterator[Excerpt]:
    """A reply takes from all of its hits by turns. So that none keeps a block meanwhile, each reads a few ahead."""
    done, step = 0, 100
    while True:
        ahead = [[_shortened(line) for line in excerpt] for excerpt in islice(read(), done, done + step)]
        yield from ahead
        if len(ahead) < step:
            return
        done, step = done + step, 4 * step


def _shortened(line: Line) -> Line:
    """Still longer than any reply shows, so that the reply marks the cut."""
    first, last = line.match or (0, 0)
    start = max(0, first - _KEPT_AROUND)
    text = line.text[start : first + _KEPT_AROUND]
    return line._replace(text=text, match=line.match and (first - start, min(last - start, len(text))))


def _excerpts(
    scope: Scope, pattern: Pattern, open_file: Opener, budget: Budget, doc: int, context_lines: int
) -> Iterator[Excerpt]:
    for block in blocks_of(open_file, doc, budget):
        if block.is_cut or (pattern.spans_lines and block.first_line > 1):
            budget.omit(
                f"{scope.corpus.address(doc)[1]} was searched in pieces of {BLOCK_BYTES >> 20} MB, so a match across "
                "two pieces is missed. Search for a shorter part of it."
            )
        for excerpt in excerpts_at(block.text, pattern.first_in_each_line(block.text, budget), context_lines):
            yield [line._replace(number=line.number + block.first_line - 1) for line in excerpt]
