"""The flat segment as a Whoosh codec, so that Whoosh's own readers and searchers work on every index.

Searches take the faster way through `corpus`, and the tests hold it to what Whoosh finds through this one.
"""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from whoosh import fields, reading
from whoosh.codec import base
from whoosh.filedb.filestore import FileStorage
from whoosh.index import TOC
from whoosh.matching import ListMatcher

from acdc_mcp import system
from acdc_mcp.index.contents import Manifest, SegmentInfo
from acdc_mcp.index.documents import FileKind
from acdc_mcp.index.folder import FORMAT
from acdc_mcp.index.postings import DOC_SHIFT, frequencies
from acdc_mcp.index.segment import Segment
from acdc_mcp.index.vocabulary import Field, Term


def schema() -> fields.Schema:
    searched = {field.value: fields.KEYWORD(scorable=True) for field in Field}
    return fields.Schema(path=fields.STORED, text=fields.STORED, **searched)


class SegmentRecord(SegmentInfo, base.Segment):
    """A segment's entry as Whoosh needs it. It is pickled: its module and name are format."""

    def __init__(self, info: SegmentInfo) -> None:
        self.__dict__.update(info.__dict__)

    def codec(self) -> "FlatCodec":
        return FlatCodec()

    def doc_count_all(self) -> int:
        return self.docs

    def deleted_count(self) -> int:
        return len(self.deleted)

    def deleted_docs(self) -> set[int]:
        return self.deleted

    def is_deleted(self, docnum: int) -> bool:
        return docnum in self.deleted

    def delete_document(self, docnum: int, delete: bool = True) -> None:
        (self.deleted.add if delete else self.deleted.discard)(docnum)


class _DurableStorage(FileStorage):
    """Whoosh never syncs, so a power cut could leave a published table of contents empty."""

    def rename_file(self, oldname: str, newname: str, safe: bool = False) -> None:
        with Path(self.folder, oldname).open("r+b") as stream:
            os.fsync(stream.fileno())
        system.sync_folder(self.folder)
        super().rename_file(oldname, newname, safe)
        system.sync_folder(self.folder)


def write_manifest(folder: Path, generation: int, manifest: Manifest) -> None:
    for_whoosh = Manifest(map(SegmentRecord, manifest), manifest.commit, manifest.max_file_size)
    TOC(schema(), for_whoosh, generation).write(_DurableStorage(folder), FORMAT)


class FlatCodec(base.Codec):
    """Only reads. `builder` writes whole segments, which Whoosh's posting-by-posting writers cannot do quickly."""

    def per_document_reader(self, storage: Any, segment: SegmentRecord) -> "_Documents":
        return _Documents(Segment.open(Path(storage.folder, segment.file_name)), segment)

    def terms_reader(self, storage: Any, segment: SegmentRecord) -> "_Terms":
        return _Terms(self.per_document_reader(storage, segment))


class _Documents(base.PerDocumentReader):
    """Skipped files count as deleted here, since Whoosh has no other way to hide a document."""

    def __init__(self, segment: Segment, record: SegmentRecord) -> None:
        self.segment = segment
        self.is_live = segment.docs["kind"] <= FileKind.NOT_UTF8
        self.is_live[list(record.deleted)] = False
        self.lengths = segment.docs["length"]

    def doc_count(self) -> int:
        return int(self.is_live.sum())

    def doc_count_all(self) -> int:
        return len(self.is_live)

    def has_deletions(self) -> bool:
        return not self.is_live.all()

    def is_deleted(self, docnum: int) -> bool:
        return not self.is_live[docnum]

    def deleted_docs(self) -> Iterator[int]:
        return map(int, np.flatnonzero(~self.is_live))

    def doc_field_length(self, docnum: int, fieldname: str, default: int = 0) -> int:
        return int(self.lengths[docnum])

    def field_length(self, fieldname: str) -> int:
        return int(self.lengths[self.is_live].sum())

    def min_field_length(self, fieldname: str) -> int:
        return int(self.lengths.min())

    def max_field_length(self, fieldname: str) -> int:
        return int(self.lengths.max())

    def stored_fields(self, docnum: int) -> dict[str, str]:
        document = self.segment.document(docnum)
        return {"path": document.path, "text": document.text.decode()}


class _Terms(base.TermsReader):
    """Shows a term's occurrences in the text of live files. Marks and zones mean nothing to Whoosh."""

    def __init__(self, documents: _Documents) -> None:
        self._documents = documents
        self._vocabularies = documents.segment.vocabularies

    def _postings(self, fieldname: str, text: bytes) -> tuple[list[int], list[int]]:
        packed = np.array(self._vocabularies[Field(fieldname)].postings(Term.of(text)) or [], np.uint32)
        packed = packed[self._documents.is_live[packed >> DOC_SHIFT] & (frequencies(packed) > 0)]
        return (packed >> DOC_SHIFT).tolist(), frequencies(packed).tolist()

    def __contains__(self, term: tuple[str, bytes]) -> bool:
        return term[0] in self._vocabularies and self.doc_frequency(*term) > 0

    def indexed_field_names(self) -> list[str]:
        return sorted(field.value for field in Field)

    def terms_from(self, fieldname: str, prefix: bytes) -> Iterator[tuple[str, bytes]]:
        every = (
            (name, text) for name in self.indexed_field_names() for text in self._vocabularies[Field(name)].terms()
        )
        return (term for term in every if term >= (fieldname, prefix) and term in self)

    def terms(self) -> Iterator[tuple[str, bytes]]:
        return self.terms_from("", b"")

    def items_from(self, fieldname: str, prefix: bytes) -> Iterator[tuple[tuple[str, bytes], reading.TermInfo]]:
        return ((term, self.term_info(*term)) for term in self.terms_from(fieldname, prefix))

    def items(self) -> Iterator[tuple[tuple[str, bytes], reading.TermInfo]]:
        return self.items_from("", b"")

    def term_info(self, fieldname: str, text: bytes) -> reading.TermInfo:
        info = reading.TermInfo()
        for doc, frequency in zip(*self._postings(fieldname, text), strict=True):
            info.add_posting(doc, frequency, int(self._documents.lengths[doc]))
        if not info.doc_frequency():
            raise reading.TermNotFound(f"{fieldname}:{text!r}")
        return info

    def frequency(self, fieldname: str, text: bytes) -> int:
        return sum(self._postings(fieldname, text)[1])

    def doc_frequency(self, fieldname: str, text: bytes) -> int:
        return len(self._postings(fieldname, text)[0])

    def matcher(self, fieldname: str, text: bytes, format_: Any, scorer: Any = None) -> ListMatcher:
        info = self.term_info(fieldname, text)
        docs, weights = self._postings(fieldname, text)
        return ListMatcher(docs, weights, format=format_, scorer=scorer, term=(fieldname, text), terminfo=info)
