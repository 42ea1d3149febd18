"""The steps of an index update, as workers run them: plan, build each batch, publish."""

import math
import pickle
import zlib
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from acdc_mcp.index import writer
from acdc_mcp.index.builder import SEGMENT_BYTES, write_segments
from acdc_mcp.index.codec import SegmentRecord
from acdc_mcp.index.contents import Manifest
from acdc_mcp.index.documents import Content, Document
from acdc_mcp.index.folder import latest_generation
from acdc_mcp.index.generation import Generation
from acdc_mcp.index.postings import MAX_DOCS
from acdc_mcp.printable import printable_path
from acdc_mcp.sync import objects
from acdc_mcp.sync.indexing import Batch, Order, Plan
from acdc_mcp.sync.objects import Entry


def _seal(value: object) -> bytes:
    """The leader holds parcels without importing their classes. They are small, since it keeps the memory it needed."""
    return zlib.compress(pickle.dumps(value), 1)


def _unseal(parcel: bytes) -> Any:
    return pickle.loads(zlib.decompress(parcel))


def plan(order: Order) -> Plan:
    current = writer.open_for_writing(order.index_dir, read_all=order.verify)
    limit = max(order.max_file_size, current.manifest.max_file_size if current else 0)
    if current and (current.manifest.commit, current.manifest.max_file_size) == (order.commit, limit):
        return Plan([], None)
    if current and (changes := _changes(order, current, limit)):
        changed, entries = changes
        revision = writer.revise(current, changed, sum(map(_text_bytes, entries)))
    else:
        entries, revision = objects.list_entries(order.clone_dir, order.commit, limit), writer.Revision()
    batches = [Batch(sum(map(_text_bytes, each)), _seal((each, []))) for each in _split(entries, order.workers)]
    if revision.folded:
        last: list[Entry] = _unseal(batches.pop().parcel)[0] if batches else []
        batches.append(Batch(sum(map(_text_bytes, last)), _seal((last, revision.folded))))
    draft = _seal((latest_generation(order.index_dir), revision.kept, limit))
    return Plan(batches, draft, len(revision.removed - {entry.path for entry in entries}))


def _changes(order: Order, current: Generation, limit: int) -> tuple[set[str], list[Entry]] | None:
    """The paths that differ from the index, and their entries at the new commit. None if that cannot be told."""
    differing = objects.changed_paths(order.clone_dir, current.manifest.commit, order.commit)
    if differing is None:
        return None
    admitted = writer.too_large_within(current, limit)
    changed = {*map(printable_path, differing), *admitted}
    listed = (
        objects.list_entries(order.clone_dir, order.commit, limit, None if admitted else differing) if changed else []
    )
    return changed, [entry for entry in listed if entry.path in changed]


def _text_bytes(entry: Entry) -> int:
    return entry.size if entry.skipped_as is None else 0


def _split(entries: Sequence[Entry], workers: int) -> Iterator[list[Entry]]:
    """Batches of about equal size, and for a large repository as many for one worker as for another."""
    total = sum(map(_text_bytes, entries))
    count = max(1, math.ceil(total / SEGMENT_BYTES))
    if total > SEGMENT_BYTES // 2:
        count = math.ceil(count / workers) * workers
    batch: list[Entry] = []
    size = 0
    for entry in entries:
        batch.append(entry)
        size += _text_bytes(entry)
        if size > total / count or len(batch) == MAX_DOCS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def build(order: Order, parcel: bytes) -> tuple[bytes, int]:
    """The new segments' records, and how many files' text came from git."""
    entries, folded = _unseal(parcel)
    indexed = 0

    def counted() -> Iterator[Document]:
        nonlocal indexed
        for document in objects.read_documents(order.clone_dir, entries):
            indexed += document.content <= Content.NOT_UTF8
            yield document

    records = list(write_segments(order.index_dir, chain(counted(), writer.live_documents(order.index_dir, folded))))
    return _seal(records), indexed


def publish(order: Order, draft: bytes, built: list[bytes]) -> None:
    base, kept, limit = _unseal(draft)
    records: list[SegmentRecord] = [*kept, *chain.from_iterable(map(_unseal, built))]
    writer.publish(order.index_dir, base, Manifest(records, order.commit, limit))
    objects.pin(order.clone_dir, order.commit)


def discard(order: Order) -> None:
    """Gives back the space of a failed update at once, which matters when it failed for lack of space."""
    writer.open_for_writing(order.index_dir, read_all=False)
