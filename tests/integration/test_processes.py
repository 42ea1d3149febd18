"""Instances that are paused, killed, left or starved."""

import signal
import subprocess
import time

import pytest
from support import eventually
from support.processes import after, alive, descendants
from support.remotes import HttpRemote
from support.text import slow_to_index

FILES = len(slow_to_index(""))


def version_served(server):
    """The one version that every file shows, or None before the first index."""
    reply = server.search(r"^version\d+$", mode="regex", limit=100, context_lines=0)
    lines = [line.removeprefix("1: ") for line in reply.text.splitlines() if line.startswith("1: ")]
    assert lines == lines[:1] * FILES, reply.text
    assert not reply.is_error
    return lines[0] if lines else None


def wait_for_new(folder, pattern, known):
    eventually(lambda: set(folder.glob(pattern)) - known, every=0.002)


def test_others_answer_while_the_leader_is_paused_in_mid_index(upstream, cache):
    upstream.commit(slow_to_index("version1"))
    cache.sync(upstream)
    known = set(cache.index_of(upstream).iterdir())
    upstream.commit(slow_to_index("version2"))
    leader = cache.serve(upstream)
    wait_for_new(cache.index_of(upstream), "*.flat", known)
    leader.process.send_signal(signal.SIGSTOP)
    try:
        other = cache.serve(upstream)
        served = version_served(other)
        # On a crowded machine the pause can come too late.
        assert served == ("version1" if known <= set(cache.index_of(upstream).iterdir()) else "version2")
    finally:
        leader.process.send_signal(signal.SIGCONT)
    eventually(lambda: version_served(other) == "version2")


def test_a_leader_killed_at_any_stage_leaves_a_whole_index_and_another_finishes(upstream, cache):
    survivor = None
    with HttpRemote(upstream.path.parent) as remote:
        url = remote.url(upstream)
        for number, stage in enumerate(["clone", "pull", "*.flat", "*.toc"]):
            new, old = f"version{number}", f"version{number - 1}" if number else None
            upstream.commit(slow_to_index(new))
            known = set(cache.index_of(url).glob("*"))
            remote.bytes_a_second = None if "*" in stage else 50_000
            leader = cache.serve(url, update_interval="1s")
            if "*" in stage:
                wait_for_new(cache.index_of(url), stage, known)
            else:
                eventually(lambda leader=leader: descendants(leader, "index-pack"))
            children = descendants(leader)
            leader.process.kill()
            remote.bytes_a_second = None
            eventually(lambda children=children: not alive(children), seconds=10)

            survivor = survivor or cache.serve(url, auto_update=False, update_interval="1s")
            while (served := version_served(survivor)) != new:
                assert served == old
                time.sleep(0.02)
            eventually(lambda stage=stage: not cache.lock.exists() or stage == "*.toc")
    assert [path.name for path in cache.clones.iterdir() if path != cache.lock] == [cache.clone_of(url).name]
    assert not survivor.logs("sync failed")


@pytest.mark.parametrize("stage", ["clone", "index"])
@pytest.mark.parametrize("farewell", ["stdin", "SIGTERM"])
def test_a_server_that_is_told_to_go_takes_its_children_and_frees_the_lock(upstream, cache, stage, farewell):
    upstream.commit(slow_to_index("marker"))
    with HttpRemote(upstream.path.parent) as remote:
        remote.bytes_a_second = 20_000 if stage == "clone" else None
        server = cache.serve(remote.url(upstream))
        server.send("tools/call", name="search_code", arguments={"query": "marker"})
        if stage == "clone":
            eventually(lambda: descendants(server, "index-pack"))
        else:
            wait_for_new(cache.indexes, "*/*.flat", set())
        children = descendants(server)
        server.process.stdin.close() if farewell == "stdin" else server.process.terminate()
        assert server.process.wait(10) == 0  # far less than the clone or the waiting call would take
        eventually(lambda: not alive(children), seconds=5)
    assert not cache.lock.exists()
    assert {record["level"] for record in server.logs()} == {"info"}


def test_a_killed_worker_costs_only_a_retry(upstream, serve):
    upstream.commit({"a.py": "marker"})
    server = serve(upstream, update_interval="2s")
    eventually(lambda: descendants(server, "workers.main"), every=0.005)[0].kill()
    eventually(lambda: server.search("marker").paths == ["a.py"])


def test_calls_are_answered_though_nobody_reads_stderr(upstream, serve):
    upstream.commit({"a.py": "marker"})
    bad_urls = [f"ftp://host/{number}/{'x' * 180}" for number in range(400)]  # their warnings overfill the pipe
    server = serve(upstream, *bad_urls, popen={"stderr": subprocess.PIPE})
    eventually(lambda: server.search("marker").paths == ["a.py"])
    assert server.close() == 0
    with server.process.stderr as pipe:
        assert b'"synced"' not in pipe.read()


def test_garbage_on_stdin_is_survived_and_stderr_stays_json(upstream, serve):
    commit = upstream.commit({"a.py": "marker"})
    server = serve(upstream, log_level="debug")
    assert server.search("marker").paths == ["a.py"]
    server.process.stdin.write(b'not json\n\xff\xfe\n{"jsonrpc": "2.0"}\n[]\n\n' + b"[" * 100_000 + b"\n")
    server.send("tools/call", name="search_code", arguments={"query": "\ud800"})
    server.send("no/such/method")
    assert server.call("search_code").is_error
    assert server.search("marker").paths == ["a.py"]
    (record,) = eventually(lambda: server.logs("synced"))
    assert server.close() == 0
    assert all({"timestamp", "level", "event", "pid"} <= set(each) for each in server.logs())
    assert (record["repo"], record["commit"], record["pid"]) == (upstream.name, commit, server.process.pid)
    assert {"duration_ms", "files_indexed", "files_removed"} <= set(record)


def test_a_low_soft_limit_on_files_and_a_vanished_working_folder_do_no_harm(upstream, serve, tmp_path):
    commit = upstream.commit({"a.py": "marker"})
    count = 34
    upstream.git(
        "update-ref", "--stdin", input="".join(f"create refs/tags/{n} {commit}\n" for n in range(count)).encode()
    )
    script = f"ulimit -Sn 64 && mkdir {tmp_path}/gone && cd {tmp_path}/gone && rmdir ../gone"
    server = serve(*(f"{upstream.url}#{number}" for number in range(count)), prefix=after(script))
    eventually(lambda: len(server.logs("synced")) == count or server.logs("sync failed"), every=0.3)
    assert server.search("marker", mode="literal").text.startswith(f"{count} files match")


def test_the_tools_are_listed_before_the_slow_imports(upstream, serve):
    upstream.commit({"a.py": "marker"})
    server = serve(upstream, env={"PYTHONPROFILEIMPORTTIME": "1"})
    server.request("tools/list")
    eventually(lambda: '"synced"' in server.stderr)
    imported = [line.rpartition("|")[2].strip() for line in server.stderr.splitlines()]
    packages = [name.partition(".")[0] for name in imported]
    assert {"numpy", "whoosh"}.isdisjoint(packages)
    assert packages.index("structlog") > imported.index("acdc_mcp.server.protocol")
