"""A cache that is damaged, full, read-only or unused."""

import os
import shutil
import stat
import subprocess
import time
from pathlib import Path

import pytest
from support import Cache, eventually
from support.processes import after
from support.text import noise, slow_to_index


def truncate(path):
    os.truncate(path, path.stat().st_size // 2)


def overwrite(path):
    with path.open("r+b") as stream:
        stream.write(b"\nbroken")


def rot(path):
    """Damage that changes neither size nor time."""
    before = path.stat()
    with path.open("r+b") as stream:
        stream.write(bytes(before.st_size))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def to_other_version(path):
    path.rename(path.with_name(path.name.replace("v1", "v0")))


DAMAGES = {
    "truncated-segment": ("*.flat", truncate),
    "overwritten-segment": ("*.flat", overwrite),
    "rotten-segment": ("*.flat", rot),
    "missing-segment": ("*.flat", Path.unlink),
    "truncated-contents": ("*.toc", truncate),
    "rotten-contents": ("*.toc", rot),
    "missing-contents": ("*.toc", Path.unlink),
    "other-version": ("*v1_*", to_other_version),
    "truncated-status": ("status.json", truncate),
}


def can_unshare(*options):
    return shutil.which("unshare") and not subprocess.run(["unshare", *options], capture_output=True).returncode


def test_damaged_indexes_are_rebuilt_without_the_remote(new_upstream, cache, tmp_path):
    upstreams = {name: new_upstream(name) for name in DAMAGES}
    for name, upstream in upstreams.items():
        upstream.commit({name: "marker"})
    cache.sync(*upstreams.values())
    shutil.rmtree(tmp_path / "upstreams")
    for name, (pattern, damage) in DAMAGES.items():
        for path in list(cache.index_of(upstreams[name]).glob(pattern)):
            damage(path)
    with cache.locked():
        server = cache.serve(*upstreams.values(), auto_update=False)
        assert "a segment fails its checksum" in server.call("list_repos").text
        eventually(lambda: server.logs("started"))
    eventually(lambda: sorted(server.search("marker", limit=20).paths) == sorted(DAMAGES))


def test_a_running_server_outlives_a_truncated_segment_and_a_deleted_cache(upstream, cache):
    upstream.commit({"a.py": "marker\n" + noise(100_000)})
    server = cache.serve(upstream, auto_update=False, update_interval="1s")
    assert server.search("marker").paths == ["a.py"]
    eventually(lambda: not cache.lock.exists())
    os.truncate(next(cache.index_of(upstream).glob("*.flat")), 0)
    assert server.search("marker").paths == ["a.py"]
    eventually(lambda: not cache.lock.exists())
    for folder in (cache.clones, cache.indexes):
        folder.rename(folder.with_suffix(".gone"))
    eventually(lambda: server.search("marker").paths == ["a.py"])


def test_a_full_disk_leaves_the_old_index_in_service_until_there_is_room(upstream, cache):
    if not can_unshare("-rm", "mount", "-t", "tmpfs", "tmpfs", str(cache.folder)):
        pytest.skip("a small file system cannot be mounted here")
    upstream.commit({"old.py": "marker"})
    mount = after(f"mount -t tmpfs -o size=3m tmpfs {cache.folder}")
    server = cache.serve(upstream, update_interval="1s", prefix=["unshare", "-rm", *mount])
    assert server.search("marker").paths == ["old.py"]
    # The first change fits in the clone but not in the index, and the second fits in neither.
    for files in (slow_to_index("filler"), {"huge.txt": noise(9_000_000)}):
        upstream.commit(files)
        failures = len(server.logs("sync failed"))
        eventually(lambda failures=failures: len(server.logs("sync failed")) > failures + 1)
        reply = server.search("marker")
        assert reply.paths == ["old.py"]
        assert "Free some disk space" in reply.text
    upstream.commit({**dict.fromkeys(slow_to_index("")), "huge.txt": None, "old.py": None, "new.py": "marker"})
    eventually(lambda: server.search("marker").paths == ["new.py"])


def test_a_read_only_cache_is_served(upstream, cache):
    prefix = ["unshare", "--user"] if os.geteuid() == 0 else []  # root ignores permissions
    if prefix and not can_unshare("--user", "true"):
        pytest.skip("root cannot give up its rights here")
    upstream.commit({"a.py": "marker"})
    cache.sync(upstream)
    subprocess.run(["chmod", "-R", "a-w", cache.clones, cache.indexes], check=True)
    try:
        server = cache.serve(upstream, prefix=prefix)
        eventually(lambda: server.logs("cannot sync"))
        reply = server.search("marker")
        assert reply.paths == ["a.py"]
        assert "writable" in reply.text
    finally:
        subprocess.run(["chmod", "-R", "u+w", cache.clones, cache.indexes], check=True)


def test_folders_are_private_even_inside_one_that_is_not(upstream, cache):
    upstream.commit({"a.py": "marker"})
    cache.clones.mkdir(mode=0o755)
    cache.sync(upstream, prefix=after("umask 0"))
    folders = (cache.indexes, cache.index_of(upstream), cache.clone_of(upstream))
    assert [stat.S_IMODE(folder.stat().st_mode) for folder in folders] == [0o700] * 3


def test_the_default_cache_is_in_the_home_folder(upstream, cache, home):
    upstream.commit({"a.py": "marker"})
    cache.sync(upstream, env={"ACDC_MCP_GIT_REPOS_CACHE_DIR": "", "ACDC_MCP_GIT_REPOS_INDEX_DIR": ""})
    default = Cache(home / ".acdc-mcp")
    assert stat.S_IMODE(default.folder.stat().st_mode) == 0o700
    assert os.listdir(default.clone_of(upstream)) == [".git"]
    assert list(default.index_of(upstream).glob("*.toc"))


def test_prune_spares_what_is_recent_served_or_not_its_own(new_upstream, cache):
    recent, served, unused = upstreams = [new_upstream(name) for name in ("recent", "served", "unused")]
    for upstream in upstreams:
        upstream.commit({"a.py": "marker"})
    cache.sync(*upstreams)
    server = cache.serve(served)
    eventually(lambda: server.logs("synced"))
    long_ago = time.time() - 31 * 24 * 3600
    os.utime(cache.index_of(unused) / "used", (long_ago, long_ago))
    foreign = [cache.clones / "mine/notes.txt", cache.indexes / "mine/status.json", cache.index_of(recent) / "notes"]
    for path in foreign:
        path.parent.mkdir(exist_ok=True)
        path.write_text("{}")

    def cached():
        return [each for each in upstreams if cache.clone_of(each).exists()]

    assert unused.name in cache.cli("prune", "--dry-run").stdout
    assert cached() == upstreams
    assert cache.cli("prune").returncode == 0
    assert cached() == [recent, served]
    assert not cache.index_of(unused).exists()
    cache.cli("prune", "--older-than=0")
    assert cached() == [served]
    assert all(path.exists() for path in foreign)
    assert server.search("marker").paths == ["a.py"]


def test_a_zero_names_a_folder_that_cannot_be_read(upstream, cache):
    prefix = ["unshare", "--user"] if os.geteuid() == 0 else []  # root ignores permissions
    if prefix and not can_unshare("--user", "true"):
        pytest.skip("root cannot be made to obey permissions here")
    upstream.commit({"a.py": "", "shut/b.py": "marker"})
    (upstream.path / "shut").chmod(0)
    reply = cache.cli("search", "marker", workspace=upstream.path, prefix=prefix).stdout
    (upstream.path / "shut").chmod(0o700)
    assert "that could not be read: shut/. Check the permissions." in reply


def test_a_workspace_on_a_full_disk_names_that_cause_alone(upstream, cache):
    if not can_unshare("-rm", "mount", "-t", "tmpfs", "tmpfs", str(cache.folder)):
        pytest.skip("no small file system can be mounted here")
    upstream.commit({f"{number}.txt": "marker\n" * 60_000 for number in range(6)})
    mount = after(f"mount -t tmpfs -o size=200k tmpfs {cache.folder}")
    reply = cache.cli("search", "marker", "--mode=literal", workspace=upstream.path, prefix=["unshare", "-rm", *mount])
    (note,) = [line for line in (reply.stdout + reply.stderr).splitlines() if line.startswith("Note")]
    assert "6 new or changed files not indexed yet, and not searched: [Errno 28] No space left" in note
