"""Instances that share a cache."""

import json
import time

import psutil
import pytest
from support import eventually
from support.remotes import HttpRemote


def segment_maps(server):
    return [each for each in psutil.Process(server.process.pid).memory_maps(grouped=False) if ".flat" in each.path]


def test_eight_instances_on_an_empty_cache_clone_each_repository_once(new_upstream, cache):
    upstreams = [new_upstream(name) for name in ("one", "two")]
    for upstream in upstreams:
        upstream.commit({"a.py": "marker"})
    with HttpRemote(upstreams[0].path.parent) as remote:
        servers = [cache.serve(*map(remote.url, upstreams)) for _ in range(8)]
        for server in servers:
            eventually(lambda server=server: server.search("marker").paths == ["a.py", "a.py"])
        eventually(lambda: all(server.logs("started") for server in servers) and not cache.lock.exists())
    assert remote.packs_sent == 2
    assert sum(len(server.logs("index updated")) for server in servers) == 2
    assert not any(server.logs("sync failed") for server in servers)
    folders = {f"127.0.0.1_{remote.server_port}_{name}" for name in ("one", "two")}
    for parent in (cache.clones, cache.indexes):
        assert {path.name.partition("+")[0] for path in parent.iterdir()} - {".leases"} == folders


@pytest.mark.skipif(not psutil.LINUX, reason="it reads the process's maps")
def test_a_searcher_maps_indexes_late_and_read_only_and_sees_each_new_one(upstream, cache):
    upstream.commit({"old.py": "marker"})
    cache.sync(upstream)
    upstream.commit({"old.py": None, "new.py": "marker"})
    with cache.locked():
        server = cache.serve(upstream)
        assert eventually(lambda: server.logs("started"))[0]["role"] == "searcher"
        assert not segment_maps(server)
        assert server.search("marker").paths == ["old.py"]
        assert [each.perms for each in segment_maps(server)] == ["r--s"]
    eventually(lambda: server.search("marker").paths == ["new.py"])  # the pull at start was still owed


def test_instances_share_one_check_an_interval_and_a_survivor_takes_over(upstream, serve):
    upstream.commit({"a.py": "before"})
    servers = [serve(upstream, update_interval="1s") for _ in range(3)]
    eventually(lambda: all(server.logs("started") for server in servers))

    def checks():
        return sum(len(server.logs("synced")) for server in servers)

    started, before = time.monotonic(), checks()
    after = eventually(lambda: checks() >= before + 4 and checks())
    assert after - before <= time.monotonic() - started + 3  # a leader at start checks even what is not due
    for server in servers[1:]:
        server.process.kill()
    upstream.commit({"a.py": "after"})
    eventually(lambda: servers[0].search("after").paths == ["a.py"])


def test_without_auto_update_only_the_start_pulls(upstream, cache):
    upstream.commit({"first.py": "marker"})
    cache.sync(upstream)
    upstream.commit({"second.py": "marker"})
    server = cache.serve(upstream, auto_update="False", update_interval="1s")
    eventually(lambda: server.logs("synced"))
    upstream.commit({"third.py": "marker"})
    time.sleep(2)
    assert sorted(server.search("marker").paths) == ["first.py", "second.py"]


def test_instances_with_different_lists_serve_their_own(new_upstream, serve):
    shared, left, right = upstreams = [new_upstream(name) for name in ("shared", "left", "right")]
    for upstream in upstreams:
        upstream.commit({f"{upstream.path.name}.py": "marker"})
    first, second = serve(shared, left), serve(right, shared)
    eventually(lambda: sorted(first.search("marker").paths) == ["left.py", "shared.py"])
    eventually(lambda: sorted(second.search("marker").paths) == ["right.py", "shared.py"])
    assert right.name not in first.call("list_repos").text
    assert first.call("read_file", repo=right.name, path="right.py").is_error
    assert sorted(first.search("marker").paths) == ["left.py", "shared.py"]


def test_a_search_before_the_first_index_reports_progress_and_then_answers(upstream, serve):
    upstream.commit({"a.py": "marker"})
    with HttpRemote(upstream.path.parent) as remote:
        remote.answers.clear()
        server = serve(remote.url(upstream))
        call = {"name": "search_code", "arguments": {"query": "marker"}, "_meta": {"progressToken": "wait"}}
        waiting = server.send("tools/call", **call)
        eventually(lambda: server.request("ping") == {} and server.notifications)
        assert server.notifications[0]["params"]["progressToken"] == "wait"
        assert ": indexing" in server.call("list_repos").text
        remote.answers.set()
        assert "/repo: a.py" in json.dumps(server.receive(waiting))


def test_only_one_call_waits_for_a_repository_that_is_not_ready(upstream, new_upstream, serve):
    slow = new_upstream("slow")
    upstream.commit({"a.py": "marker"})
    with HttpRemote(slow.path.parent) as remote:
        remote.answers.clear()
        server = serve(remote.url(slow), upstream, timeout="1h")
        assert "slow is still being indexed and was not searched" in server.search("marker").text
        server.request("tools/call", name="search_code", arguments={"query": "marker"}, _meta={"progressToken": 1})
        assert not server.notifications
        assert server.search("marker").paths == ["a.py"]
