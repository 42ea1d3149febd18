"""A table of contents is a pickle, and must not be able to run code."""

import os

import pytest

from acdc_mcp.index.folder import DamagedIndexError
from acdc_mcp.index.table_of_contents import read_manifest, write_manifest


def test_a_table_of_contents_cannot_call_a_function(tmp_path):
    class Call:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    write_manifest(tmp_path, 1, Call())
    with pytest.raises(DamagedIndexError):
        read_manifest(tmp_path, 1)
    assert not (tmp_path / "ran").exists()
