"""Changes an index: which old files go, which segments are folded away, and the commit itself."""

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import field
from pathlib import Path

import numpy as np

from acdc_mcp.index.builder import SEGMENT_BYTES
from acdc_mcp.index.contents import Manifest, SegmentInfo
from acdc_mcp.index.documents import Document, FileKind
from acdc_mcp.index.folder import FORMAT, RULES, DamagedIndexError, OvertakenError, is_index_file, latest_generation
from acdc_mcp.index.generation import Generation, open_generation
from acdc_mcp.index.postings import MAX_DOCS
from acdc_mcp.index.segment import Segment
from acdc_mcp.index.table_of_contents import contents_name
from acdc_mcp.index.verification import verify
from acdc_mcp.records import Record

_ROW_WEIGHT = 200
"""What a file costs a segment beside its text, in bytes."""
_ALWAYS_FOLDED = 128 << 10
_MOST_DEAD = 0.15


class Edit(Record, frozen=False):
    """What an update makes of the segments that exist."""

    kept: list[SegmentInfo] = field(default_factory=list)
    folded: list[SegmentInfo] = field(default_factory=list)
    """Their live files are written again, with the new ones."""
    removed: set[str] = field(default_factory=set)
    """The paths whose old versions were deleted."""


def open_for_writing(folder: Path, *, read_all: bool) -> Generation | None:
    """The generation to build on, or None if it is missing or damaged. Clears away what a killed run left."""
    try:
        generation = open_generation(folder)
        if generation is not None:
            for record, segment in zip(generation.manifest, generation.segments, strict=True):
                if read_all:
                    verify(folder, record)
                if segment.modified_ns != record.modified_ns:
                    # It passed its checksum on opening. Its old time spares every reader that work.
                    os.utime(folder / record.file_name, ns=(record.modified_ns, record.modified_ns))
    except DamagedIndexError:
        generation = None
    remove_strays(folder, generation)
    return generation


def outdated_paths(generation: Generation, max_file_size: int) -> set[str]:
    """The files to read again even if they have not changed.

    They were indexed under older rules, or skipped for a size that this limit admits.
    """
    paths: set[str] = set()
    for record, (segment, is_current) in zip(generation.manifest, generation.snapshot.parts, strict=True):
        is_admitted = (segment.docs["kind"] == FileKind.TOO_LARGE) & (segment.docs["size"] <= max_file_size)
        is_outdated = is_current & (is_admitted | (record.rules < RULES))
        paths.update(map(segment.path, np.flatnonzero(is_outdated).tolist()))
    return paths


def revise(generation: Generation, changed: Collection[str], new_bytes: int, *, folds: bool = True) -> Edit:
    """Deletes the changed paths, and picks segments to fold so that many updates leave an index as good as new.

    A segment is folded when too much of it is dead, or when it is no more than twice the size of what is being
    written anyway. Sizes then double from one small segment to the next, so there are few, and a file is rewritten
    only a few times before it rests in a full one.
    """
    edit = Edit()
    weighed = []
    for record, segment in zip(generation.manifest, generation.segments, strict=True):
        for doc, path in enumerate(segment.paths()):
            if path in changed and doc not in record.deleted:
                record.deleted.add(doc)
                edit.removed.add(path)
        weights = segment.docs["text_end"] - segment.docs["text_start"] + _ROW_WEIGHT
        dead = int(weights[list(record.deleted)].sum())
        weighed.append((int(weights.sum()) - dead, dead, record))
    for live, dead, record in sorted(weighed, key=lambda entry: entry[0]):
        has_room = live < SEGMENT_BYTES // 4 and record.docs - len(record.deleted) < MAX_DOCS // 2
        is_small = has_room and live <= max(_ALWAYS_FOLDED, 2 * new_bytes)
        if not live or (folds and (is_small or dead > _MOST_DEAD * (live + dead))):
            edit.folded.append(record)
            new_bytes += live
        else:
            edit.kept.append(record)
    return edit


def live_documents(folder: Path, records: Sequence[SegmentInfo]) -> Iterator[Document]:
    for record in records:
        verify(folder, record)
        segment = Segment.open(folder / record.file_name)
        yield from (segment.document(doc) for doc in range(record.docs) if doc not in record.deleted)


def publish(folder: Path, base: int | None, manifest: Manifest) -> None:
    """Makes the manifest the generation after `base`.

    Segments may be built without the sync lock, and two caches of clones may share one index folder. Whoosh's own
    write lock and the check under it make the later of two writers fail, and leave the index whole.
    """
    import filelock

    from acdc_mcp.index.codec import write_manifest

    with filelock.FileLock(folder / f"{FORMAT}_WRITELOCK"):
        if latest_generation(folder) != base or not all((folder / each.file_name).exists() for each in manifest):
            raise OvertakenError
        number = 1 if base is None else base + 1
        write_manifest(folder, number, manifest)
        _remove_all_but(folder, {contents_name(number), *(record.file_name for record in manifest)})


def remove_strays(folder: Path, generation: Generation | None) -> None:
    """Deletes the files that the generation does not use. Without one, the newest table of contents stays, so that
    readers go on reporting the damage and generation numbers go on rising."""
    import filelock

    with filelock.FileLock(folder / f"{FORMAT}_WRITELOCK"):
        number = latest_generation(folder)
        if generation is None or generation.number == number:
            records = generation.manifest if generation else []
            _remove_all_but(folder, {contents_name(number or 0), *(record.file_name for record in records)})


def _remove_all_but(folder: Path, used: Collection[str]) -> None:
    for name in os.listdir(folder):
        is_ours = is_index_file(name) and name.lstrip("_").startswith(f"{FORMAT}_")
        if is_ours and name not in used and not name.endswith("WRITELOCK"):
            with suppress(OSError):  # Windows keeps a file that a reader has mapped; a later sync gets it
                (folder / name).unlink()
