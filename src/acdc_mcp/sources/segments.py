"""The files of existing segments as a source, from which a bundle is built."""

from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import IO

from acdc_mcp.index.documents import Document
from acdc_mcp.index.segment import Segment
from acdc_mcp.records import Record
from acdc_mcp.sources.source import SourceFile


class Segments(Record):
    revision: str
    paths: Sequence[Path]

    def changes_since(self, revision: str) -> None:
        return None

    def files(self, max_file_size: int, among: Collection[str] | None = None) -> list[SourceFile]:
        """Deleted files are included, so that every file keeps its number. Only the keys identify them."""
        found = []
        for number, segment in enumerate(map(Segment.open, self.paths)):
            sizes = (segment.docs["text_end"] - segment.docs["text_start"]).tolist()
            found += [SourceFile("", b"%d %d" % (number, doc), size, None) for doc, size in enumerate(sizes)]
        return found

    def documents(self, files: Sequence[SourceFile]) -> Iterator[Document]:
        for number, group in groupby((file.key.split() for file in files), key=lambda key: int(key[0])):
            segment = Segment.open(self.paths[number])
            yield from (segment.document(int(doc)) for _, doc in group)

    def open(self, path: str) -> IO[bytes]:
        raise FileNotFoundError(f"no segment holds the whole of {path}")
