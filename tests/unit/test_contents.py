"""A table of contents is a pickle, and must not be able to run code."""

import os

import pytest
from whoosh.filedb.filestore import FileStorage
from whoosh.index import TOC

from acdc_mcp.index.codec import schema
from acdc_mcp.index.folder import FORMAT, DamagedIndexError
from acdc_mcp.index.table_of_contents import read_manifest


def test_a_table_of_contents_cannot_call_a_function(tmp_path):
    class Call:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    TOC(schema(), Call(), 1).write(FileStorage(tmp_path), FORMAT)
    with pytest.raises(DamagedIndexError):
        read_manifest(tmp_path, 1)
    assert not (tmp_path / "ran").exists()
