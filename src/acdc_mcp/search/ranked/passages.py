"""The excerpts of ranked hits: their best lines, each under the signature that encloses it."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from acdc_mcp.index import postings
from acdc_mcp.index.declarations import declared_at
from acdc_mcp.index.documents import Document
from acdc_mcp.search.accents import spellings
from acdc_mcp.search.excerpts import excerpts_at, lines_from
from acdc_mcp.search.ranked.candidates import Candidates
from acdc_mcp.search.ranked.lines import best_lines
from acdc_mcp.search.results import Excerpt, Span, line_at

_FILES_AT_ONCE = 10
"""A long page is handled in parts, since the text of one part's files is in memory together."""


def best_excerpts(files: Candidates, counts: Sequence[int], context_lines: int) -> Iterator[list[Excerpt]]:
    """For each file: all of its pinned places, or else up to `counts` excerpts.

    Those are the declaration of the name that was asked for, the query's phrases, and the lines that score nearly best.
    """
    for first in range(0, len(files.docs), _FILES_AT_ONCE):
        part = slice(first, first + _FILES_AT_ONCE)
        docs = files.docs[part].tolist()
        documents = list(map(files.scope.corpus.document, docs))
        certain = [list(_certain_spans(files, place, each)) for place, each in enumerate(documents, first)]
        wanted = [len(certain[at]) if doc in files.pins else counts[first + at] for at, doc in enumerate(docs)]
        is_settled = [len(spans) >= count for spans, count in zip(certain, wanted, strict=True)]
        packed = np.where(is_settled, 0, files.packed[:, part])  # so that those files are not read
        likely = best_lines(documents, files.matches, packed, wanted)
        for at, document in enumerate(documents):
            text, by_line = document.text, dict[int, Span]()
            for span in (*certain[at], *likely[at]):
                by_line.setdefault(text.rfind(b"\n", 0, span[0]), span)
            shown = islice(by_line.values(), wanted[at])
            excerpts = list(excerpts_at(document, shown, context_lines, with_enclosing=True))
            yield excerpts or [lines_from(text, 0, 1, 1 + context_lines, len(text))]  # only its path matched


def declarations_of(document: Document, name: bytes) -> Iterator[int]:
    """Where the name is on each line that seems to declare it, among the first lines that hold it."""
    text, end = document.text, -1
    for _ in range(200):
        if (at := text.find(name, end + 1)) < 0:
            return
        start, end = line_at(text, at)
        if (declared := declared_at(document.typed_path, text, start)) and declared[1] == name:
            yield at


def _certain_spans(candidates: Candidates, place: int, document: Document) -> Iterator[Span]:
    query, doc = candidates.query, candidates.docs.item(place)
    if doc in candidates.pins:
        yield from candidates.pins[doc].places
        return
    if query.name and candidates.packed.item(0, place) & postings.DECLARED:
        for at in islice(declarations_of(document, query.name), 1):
            yield at, at + len(query.name)
    phrases = (query.text,) if doc in candidates.verbatim else query.required or query.phrases
    lowered = document.text.lower() if phrases else b""
    for wanted in (form for phrase in phrases for form in spellings(phrase.encode().lower())):
        if (at := lowered.find(wanted)) >= 0:
            yield at, at + len(wanted)
