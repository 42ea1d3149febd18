"""The steps of an index update, as workers run them: plan, build each batch, publish."""

import math
import pickle
import zlib
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from acdc_mcp.index import writer
from acdc_mcp.index.builder import SEGMENT_BYTES, write_segments
from acdc_mcp.index.contents import Manifest, SegmentInfo
from acdc_mcp.index.documents import Document, FileKind
from acdc_mcp.index.folder import OvertakenError, latest_generation
from acdc_mcp.index.generation import Generation
from acdc_mcp.index.postings import MAX_DOCS
from acdc_mcp.sources.source import Source, SourceFile
from acdc_mcp.sync.indexing import Batch, IndexRequest, Plan


def _pack(value: object) -> bytes:
    """Compressed, because the server that holds these between the steps never gives memory back to the system."""
    return zlib.compress(pickle.dumps(value), 1)


def _unpack(packed: bytes) -> Any:
    return pickle.loads(zlib.decompress(packed))


def plan(request: IndexRequest, workers: int) -> Plan:
    source = request.source
    base = latest_generation(request.index_dir)
    if request.generation not in (None, base or 0):
        raise OvertakenError
    current = writer.open_for_writing(request.index_dir, read_all=request.verify)
    if current and request.only_from and current.manifest.commit not in (request.only_from, source.revision):
        return Plan([], None, is_left_alone=True)
    limit = max(request.max_file_size, current.manifest.max_file_size if current else 0)
    changed = _paths_to_index(source, current, limit) if current else None
    if current is None or changed is None:
        files, edit = source.files(limit), writer.Edit()
    elif not changed and (current.manifest.commit, current.manifest.max_file_size) == (source.revision, limit):
        return Plan([], None)
    else:
        files = source.files(limit, changed) if changed else []
        edit = writer.revise(current, changed, sum(map(_text_bytes, files)), folds=request.folds)
    batches = [Batch(sum(map(_text_bytes, each)), _pack((each, []))) for each in _split(files, workers)]
    if edit.folded:
        last: list[SourceFile] = _unpack(batches.pop().packed)[0] if batches else []
        batches.append(Batch(sum(map(_text_bytes, last)), _pack((last, edit.folded))))
    draft = _pack((base, edit.kept, limit))
    return Plan(batches, draft, len(edit.removed - {file.path for file in files}))


def _paths_to_index(source: Source, current: Generation, limit: int) -> set[str] | None:
    """None if the source cannot tell what has changed."""
    indexed = current.manifest.commit
    changed = set() if indexed == source.revision else source.changes_since(indexed)
    return None if changed is None else changed | writer.outdated_paths(current, limit)


def _text_bytes(file: SourceFile) -> int:
    return file.size if file.skipped_as is None else 0


def _split(files: Sequence[SourceFile], workers: int) -> Iterator[list[SourceFile]]:
    """Batches of about equal size, and for a large repository as many for one worker as for another."""
    total = sum(map(_text_bytes, files))
    count = max(1, math.ceil(total / SEGMENT_BYTES))
    if total > SEGMENT_BYTES // 2:
        count = math.ceil(count / workers) * workers
    batch: list[SourceFile] = []
    size = 0
    for file in files:
        batch.append(file)
        size += _text_bytes(file)
        if size > total / count or len(batch) == MAX_DOCS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def build(request: IndexRequest, packed: bytes) -> tuple[bytes, int]:
    """The new segments' records, and how many files' text came from the source."""
    files, folded = _unpack(packed)
    indexed = 0

    def counted() -> Iterator[Document]:
        nonlocal indexed
        for document in request.source.documents(files):
            indexed += document.kind <= FileKind.NOT_UTF8
            yield document

    records = list(
        write_segments(request.index_dir, chain(counted(), writer.live_documents(request.index_dir, folded)))
    )
    return _pack(records), indexed


def publish(request: IndexRequest, draft: bytes, built: list[bytes]) -> None:
    base, kept, limit = _unpack(draft)
    records: list[SegmentInfo] = [*kept, *chain.from_iterable(map(_unpack, built))]
    writer.publish(request.index_dir, base, Manifest(records, request.source.revision, limit))


def run_all(request: IndexRequest) -> None:
    """Every step in this process, for so little text that starting a worker would take longer."""
    planned = plan(request, 1)
    if planned.draft is not None:
        publish(request, planned.draft, [build(request, batch.packed)[0] for batch in planned.batches])


def discard(request: IndexRequest) -> None:
    """Gives back the space of a failed update at once, which matters when it failed for lack of space."""
    writer.open_for_writing(request.index_dir, read_all=False)
