"""Nobody waits for someone else's clone, and nothing that is owed is forgotten."""

import json
import shutil

import pytest
from support import Cache, eventually
from support.processes import descendants
from support.remotes import HttpRemote, silent_remote
from support.text import noise


@pytest.fixture
def tiny(new_upstream):
    tiny = new_upstream("tiny")
    tiny.commit({"a.py": "marker = 1\n"})
    return tiny


@pytest.fixture
def slow_urls(new_upstream):
    """Clones that would take many minutes."""
    large = new_upstream("large")
    large.commit({"blob.txt": noise(500_000)})
    for number in range(6):
        large.git("branch", f"b{number}")
    with HttpRemote(large.path.parent) as remote:
        remote.bytes_a_second = 400
        yield [f"{remote.url(large)}#b{number}" for number in range(6)]


def test_a_slow_clone_holds_up_neither_another_instance_nor_its_own_updates(slow_urls, tiny, new_upstream, serve):
    own = new_upstream("own")
    own.commit({"b.py": "first = 1\n"})
    leader = serve(*slow_urls, own)
    eventually(lambda: leader.logs("synced") and descendants(leader, "remote-http"))
    assert serve(tiny).search("marker").paths == ["a.py"]
    own.commit({"b.py": "second = 1\n"})
    eventually(lambda: leader.search("second", repo="own").hits)
    assert descendants(leader, "remote-http")


def test_a_hundred_silent_remotes_hold_up_nobody_and_start_few_processes(tiny, serve):
    with silent_remote() as address:
        server = serve(*(f"http://{address}/r{number}" for number in range(100)), tiny)
        eventually(lambda: server.logs("synced"))
        assert len(descendants(server)) < 100


def test_a_pull_that_is_owed_is_made_once_the_lock_is_free_or_the_remote_is_back(tiny, cache):
    with HttpRemote(tiny.path.parent) as remote:
        cache.sync(remote.url(tiny))
        tiny.commit({"a.py": "newer = 1\n"})
        remote.login = "a:b"
        with cache.locked():
            server = cache.serve(remote.url(tiny), auto_update=False)
            eventually(lambda: server.logs("started"))
        eventually(lambda: server.logs("sync failed"))
        remote.login = None
        eventually(lambda: server.search("newer").hits)


def test_another_formats_check_does_not_make_this_index_fresh(tiny, cache):
    with HttpRemote(tiny.path.parent) as remote:
        cache.sync(remote.url(tiny))
    file = cache.index_of(remote.url(tiny)) / "status.json"
    status = json.loads(file.read_text())
    status["v1"]["checked_at"] = 1000.0
    file.write_text(json.dumps(status | {"v2": {"checked_at": status["checked_at"]}}))
    assert json.loads(cache.cli("status", "--json").stdout)["repositories"][0]["state"] == "stale"


def test_an_older_clone_never_takes_a_shared_index_back(tiny, cache, tmp_path):
    cache.sync(tiny)
    tiny.commit({"a.py": "newer = 1\n"})
    Cache(tmp_path / "other").sync(tiny, index_dir=cache.indexes)
    shutil.rmtree(tiny.path)
    assert cache.cli("sync", tiny).returncode == 1
    assert cache.cli("search", "newer", tiny).returncode == 0


def test_a_command_answers_without_a_remote_that_has_never_synced(tiny, cache):
    cache.sync(tiny)
    with silent_remote() as address, cache.locked():
        result = cache.cli("search", "marker", tiny, urls=[f"http://{address}/r"], timeout="10m")
    assert (result.returncode, "was not searched" in result.stdout) == (0, True)


def test_a_failure_names_its_cause(tiny, cli, tmp_path, home):
    tiny.commit({"sub/b.py": "x = 1\n"})
    tiny.git("bundle", "create", tmp_path / "all.bundle", "--all")
    tiny.git("config", "uploadpack.allowFilter", "true")
    tiny.git("clone", "-q", "--bare", "--filter=blob:none", tiny.url, tmp_path / "blobless")
    (home / ".gitconfig").write_text('[remote "origin"]\nfetch = +refs/notes/*:refs/notes/*\n')
    output = cli("sync", tiny, urls=[tmp_path / "all.bundle", tiny.path / "sub", tmp_path / "blobless"]).stdout
    for cause in ("git bundle", "is a subfolder of", "partial (blobless) clone", "tiny: indexed 2 files"):
        assert cause in output


def test_housekeeping_takes_a_time_out_of_range_and_a_narrow_terminal(tiny, cache):
    cache.sync(tiny)
    file = cache.index_of(tiny) / "status.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"checked_at": 1e300, "failed_at": -1e300}))
    narrow = cache.cli("status", env={"COLUMNS": "50", "FORCE_COLOR": "1", "NO_COLOR": "1"}).stdout
    assert tiny.name in narrow
    assert "files: 1," in narrow
    assert cache.cli("prune", "--dry-run").returncode == 0
