"""An index that a release wrote is served as it is, without its clone or its remote."""

import shutil
from pathlib import Path

import pytest

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.mark.parametrize("version", ["v1"])
def test_a_released_cache_opens_whole(cache, version):
    """It was synced twice, so it has two segments, and the first holds a deleted and a replaced file."""
    shutil.copytree(FIXTURES / f"cache-{version}", cache.indexes)
    with cache.locked():  # so that nothing is pulled
        server = cache.serve("https://example.invalid/acme/app", auto_update="false")
        assert "ready; main at" in (repos := server.call("list_repos").text)
        assert "4 files indexed, 1 skipped" in repos
        assert server.search("rotating tokens").paths == ["auth.py"]
        assert server.search("ateTok", mode="literal").paths == ["auth.py"]
        assert server.search("用户").paths == ["docs/größe.md"]
        assert server.search("invoice_v[0-9]", mode="regex").text.endswith("billing.py\n1: invoice_v2 = 2")
        assert server.search("obsolete").paths == []
        assert "method in Session, lines 2-3" in server.call("find_symbol", name="Session.rotateToken").text
        assert "logo.png (skipped: binary)" in server.call("list_files").text
