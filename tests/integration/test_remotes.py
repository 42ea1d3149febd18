"""Remotes that are empty, dead, silent or slow fail alone, say why, and are picked up once they work."""

import json
import time

from support import eventually
from support.processes import alive, descendants
from support.remotes import HttpRemote, silent_remote
from support.text import noise


def test_empty_and_dead_remotes_fail_alone_and_are_retried_before_the_interval(new_upstream, serve, tmp_path):
    empty, good = new_upstream("empty"), new_upstream("good")
    good.commit({"good.py": "marker"})
    server = serve(empty, tmp_path / "upstreams/certificates", "ftp://user:hunter2@nowhere/x", good, auto_update=False)
    reply = server.search("marker")
    assert reply.paths == ["good.py"]
    assert "empty failed to sync and was not searched: the repository is empty" in reply.text
    assert "Check the URL" in server.call("list_repos", repo="certificates").text
    assert "not a usable URL" in reply.text
    assert "hunter2" not in reply.text + server.stderr

    empty.commit({"empty.py": "marker"})
    new_upstream("certificates").commit({"dead.py": "marker"})
    eventually(lambda: sorted(server.search("marker").paths) == ["dead.py", "empty.py", "good.py"])


def test_a_remote_that_goes_away_is_served_stale_until_it_returns(upstream, cache):
    upstream.commit({"a.py": "marker"})
    cache.sync(upstream)
    away = upstream.path.rename(upstream.path.with_name("away"))
    server = cache.serve(upstream)
    eventually(lambda: server.logs("sync failed"))
    reply = server.search("marker")
    assert reply.paths == ["a.py"]
    assert "is stale" in reply.text
    assert "does not appear to be a git repository" in reply.text
    away.rename(upstream.path)
    eventually(lambda: "stale" not in server.search("marker").text)


def test_silent_remotes_hold_up_nobody(upstream, serve):
    upstream.commit({"a.py": "marker"})
    with silent_remote() as address:
        server = serve(*(f"http://{address}/{number}" for number in range(4)), upstream, timeout="1h")
        eventually(lambda: server.search("marker", repo=upstream.name).paths == ["a.py"])
        assert not server.logs("sync failed")


def test_a_silent_remote_ends_at_the_time_out_with_its_children(serve):
    with silent_remote() as address:
        server = serve(f"http://{address}/repo", timeout="2s")
        children = eventually(lambda: descendants(server, "remote-http") and descendants(server))
        reply = server.search("marker")
        assert "no progress for 2s" in reply.text
        assert reply.text.startswith("Nothing was searched")
        eventually(lambda: not alive(children), seconds=5)


def test_slow_healthy_transfers_outlast_the_time_out(new_upstream, cache):
    large, many_refs = new_upstream("large"), new_upstream("many-refs")
    large.commit({"blob.txt": noise(2_200_000)})
    commit = many_refs.commit({"a.py": "marker"})
    refs = (f"{commit} refs/heads/topic/{number:06}\n" for number in range(17_000))
    (many_refs.path / ".git/packed-refs").write_text("".join(refs))
    with HttpRemote(large.path.parent) as remote:
        remote.bytes_a_second = 200_000
        synced = cache.sync(remote.url(large), remote.url(many_refs) + "#main", timeout="4s")
    assert [record["duration_ms"] > 5000 for record in synced.values()] == [True, True]


def test_an_overdue_sync_runs_soon_after_waking(upstream, cache):
    upstream.commit({"a.py": "before"})
    with HttpRemote(upstream.path.parent) as remote:
        server = cache.serve(remote.url(upstream), update_interval="1h")
        eventually(lambda: server.logs("synced"))
        upstream.commit({"a.py": "after"})
        # To the process, a night's sleep is a last check that is suddenly old, while its timers have not moved.
        file = cache.index_of(remote.url(upstream)) / "status.json"
        file.write_text(json.dumps(json.loads(file.read_text()) | {"checked_at": time.time() - 8 * 3600}))
        eventually(lambda: server.search("after").paths == ["a.py"])


def test_without_git_existing_indexes_are_served(upstream, cache, tmp_path):
    upstream.commit({"a.py": "marker"})
    cache.sync(upstream)
    server = cache.serve(upstream, env={"PATH": str(tmp_path)})
    eventually(lambda: server.logs("sync failed"))
    reply = server.search("marker")
    assert reply.paths == ["a.py"]
    assert "Install git" in reply.text
