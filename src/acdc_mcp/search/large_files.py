"""Text files over the size limit. They are in no index, so they are read from their source, a block at a time."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from itertools import chain
from typing import IO

import numpy as np
import webencodings

from acdc_mcp.budget import Budget
from acdc_mcp.errors import UsageError
from acdc_mcp.index.documents import Document, FileKind, has_lone_returns, is_binary
from acdc_mcp.index.notebooks import LARGEST_NOTEBOOK, cells_text, is_notebook
from acdc_mcp.records import Record
from acdc_mcp.search.exact.pattern import Pattern
from acdc_mcp.search.excerpts import excerpts_at, with_excerpts
from acdc_mcp.search.results import Excerpt, Hit, Line, Page, Results
from acdc_mcp.search.scope import Scope

Opener = Callable[[int], AbstractContextManager[IO[bytes]]]
"""Opens a file of the corpus by its number, or raises `UsageError`."""

BLOCK_BYTES = 4 << 20
_CHUNK_BYTES = 1 << 18
_KEPT_AROUND = 300


class Block(Record):
    text: bytes
    """Whole lines, in the form that a `Document` has them."""
    first_line: int
    is_cut: bool = False
    """Whether it is one piece of a line that is longer than a block. The next block goes on with that line."""


def blocks_of(open_file: Opener, doc: int, path: str, budget: Budget) -> Iterator[Block]:
    """The file's text, a few megabytes at a time. A binary file gives no block."""
    with open_file(doc) as stream:
        start = stream.read(LARGEST_NOTEBOOK if is_notebook(path) else _CHUNK_BYTES)
        if is_binary(start):
            return
        chunks, _ = webencodings.iter_decode(chain([start], iter(partial(stream.read, _CHUNK_BYTES), b"")), "utf-8")
        if is_notebook(path) and (cells := cells_text(webencodings.decode(start, "utf-8")[0])) is not None:
            chunks = (cells[at : at + _CHUNK_BYTES] for at in range(0, len(cells), _CHUNK_BYTES))
        line_end = b"\r" if has_lone_returns(start) else b"\n"
        waiting, line = bytearray(), 1
        for chunk in chunks:
            if budget.is_spent():
                return
            waiting += chunk.encode(errors="replace")
            if len(waiting) >= BLOCK_BYTES:
                end = waiting.rfind(line_end) + 1
                text = bytes(waiting[: end or None]).replace(b"\r\n", b"\n").replace(line_end, b"\n")
                yield Block(text, line) if end else Block(text + b"\n", line, is_cut=True)
                line += text.count(b"\n")
                del waiting[: end or None]
        if waiting:
            text = bytes(waiting).replace(b"\r\n", b"\n").replace(line_end, b"\n")
            yield Block(text.removesuffix(b"\n") + b"\n", line)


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
    hits = []
    for doc in on_page:  # one at a time, so that only one block is in memory
        excerpts = ([_shortened(line) for line in excerpt] for excerpt in read(doc, page.context_lines))
        hits += with_excerpts([Hit(*scope.corpus.address(doc), True, [])], [excerpts], page)
    every = None if found.docs is None else np.append(found.docs, np.array(docs, np.intp))
    notes = [] if docs and not found.total else found.notes  # those explain why nothing was found
    return Results(found.total + len(docs), found.hits + hits, notes, every, None if docs else found.lines)


def _shortened(line: Line) -> Line:
    """Still longer than any reply shows, so that the reply marks the cut."""
    first, last = line.match or (0, 0)
    start = max(0, first - _KEPT_AROUND)
    text = line.text[start : first + _KEPT_AROUND]
    return line._replace(text=text, match=line.match and (first - start, min(last - start, len(text))))


def _excerpts(
    scope: Scope, pattern: Pattern, open_file: Opener, budget: Budget, doc: int, context_lines: int
) -> Iterator[Excerpt]:
    path = scope.corpus.path(doc)
    for block in blocks_of(open_file, doc, path, budget):
        if block.is_cut or (pattern.spans_lines and block.first_line > 1):
            budget.omit(
                f"{path} was searched in pieces of {BLOCK_BYTES >> 20} MB, so a match across two pieces is "
                "missed. Search for a shorter part of it."
            )
        document = Document(path, len(block.text), FileKind.TEXT, block.text)
        matches = pattern.first_in_each_line(block.text, budget)
        for excerpt in excerpts_at(document, matches, context_lines, with_enclosing=False):
            yield [line._replace(number=line.number + block.first_line - 1) for line in excerpt]
