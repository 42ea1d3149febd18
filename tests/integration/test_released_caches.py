"""An index that a release wrote is served as it is, without its clone or its remote."""

import hashlib
import os
import shutil
import tarfile
from pathlib import Path

import pytest
from support import eventually

from acdc_mcp.index.generation import open_generation

FIXTURES = Path(__file__).parents[1] / "fixtures"
TILL = "def ring_up():\n    pass\n"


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


def make_shop(shop):
    """The project that was the workspace when the archived caches were written."""
    stock = {f"stock/{number}.txt": "bread and butter\n" * 20_000 for number in range(4)}
    manifest = '{"dependencies": {"left-pad": "1.3.0"}}\n'
    shop.commit({".gitignore": "node_modules\n", "package.json": manifest, "till.py": TILL, **stock})
    untracked = {
        ".env": "TOKEN=hunter2\n",
        "node_modules/left-pad/package.json": '{"name": "left-pad", "version": "1.3.0"}\n',
        "node_modules/left-pad/index.js": "function leftPad(text) {}\n",
        **{f"big{suffix}.txt": "bread and jam\n" * 35_000 for suffix in ("", 0, 1, 2)},
    }
    for path, text in untracked.items():
        (shop.path / path).parent.mkdir(parents=True, exist_ok=True)
        (shop.path / path).write_bytes(text.encode())


@pytest.mark.parametrize("commit", ["2592b25", "1616450"])
def test_a_cache_with_a_workspace_a_package_and_a_version_opens_whole(cache, new_upstream, commit):
    """The newer cache records its workspace's folder, and /srv/shop stands in for that."""
    make_shop(shop := new_upstream("shop"))
    with tarfile.open(FIXTURES / f"cache-{commit}.tar.gz") as archive:
        archive.extractall(cache.folder, filter="data")
    for path in cache.folder.rglob("*"):
        os.utime(path)  # or the version would count as unused for years
    # The release named a workspace's index by where its repository is.
    (saved,) = (cache.indexes / ".workspaces").iterdir()
    saved.rename(saved.with_name(hashlib.sha256(os.fsencode(f"{shop.path / '.git'}\0.")).hexdigest()[:20]))
    indexes = [open_generation(file.parent).snapshot for file in sorted(cache.indexes.rglob("*.toc"))]
    assert [sum(is_current.sum() for _, is_current in each.parts) for each in indexes] == [2, 1, 12, 1]

    with cache.locked():
        url, offline = "https://example.invalid/acme/app", {"GIT_CONFIG_PARAMETERS": "'url.none:.insteadOf'='https:'"}
        server = cache.serve(url, auto_update="false", workspace=shop.path, env=offline)
        assert server.search("ring_up", mode="literal").hits == [("workspace/shop", "till.py")]
        assert server.search("renew_token", mode="literal").hits == [("example.invalid/acme/app", "auth.py")]
        assert server.search("rotate_token", repo="app@v1.0").hits == [("example.invalid/acme/app@v1.0", "auth.py")]
        eventually(lambda: server.search("leftPad", mode="literal").hits == [("pkg:npm/left-pad@1.3.0", "index.js")])
