"""An index built in this process and without git, for property tests that need hundreds of them."""

from acdc_mcp.index import writer
from acdc_mcp.index.builder import write_segments
from acdc_mcp.index.contents import Manifest
from acdc_mcp.index.corpus import Corpus
from acdc_mcp.index.documents import read_document
from acdc_mcp.index.generation import open_generation
from acdc_mcp.names import Name
from acdc_mcp.search.scope import select

LIMIT = 512 << 10


class Index:
    def __init__(self, folder):
        self.folder = folder
        self.files = {}

    def update(self, changes):
        """Takes {path: bytes, or None to delete}. Nothing is folded away, so deleted files stay in their segments."""
        current = open_generation(self.folder)
        edit = writer.revise(current, changes, 0) if current else writer.Edit()
        new = write_segments(self.folder, (read_document(*each) for each in changes.items() if each[1] is not None))
        manifest = Manifest([*edit.kept, *edit.folded, *new], "0" * 40, LIMIT)
        writer.publish(self.folder, current and current.number, manifest)
        self.files = {path: data for path, data in (self.files | changes).items() if data is not None}

    def scope(self):
        return select(Corpus({Name("repo"): open_generation(self.folder).snapshot}, LIMIT), [Name("repo")])
