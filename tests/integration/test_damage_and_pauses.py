"""A damaged segment and a paused peer cost a little time, and never a wrong answer."""

import os
import signal
from contextlib import contextmanager

import pytest
from support import eventually
from support.index import Index
from support.library import ask, running_library
from support.text import noise

from acdc_mcp.index import verification
from acdc_mcp.index.generation import open_generation
from acdc_mcp.settings import load_settings


def zero_out(segment, word):
    """As a failing disk would: the size and the time stay."""
    before = segment.stat()
    with segment.open("r+b") as stream:
        stream.seek(segment.read_bytes().index(word))
        stream.write(bytes(len(word)))
    os.utime(segment, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.fixture
def project(upstream):
    manifest = '{"dependencies": {"pad": "1.0.0"}}'
    upstream.commit({".gitignore": "node_modules", "package.json": manifest, "a.js": "marker"})
    (upstream.path / "node_modules/pad").mkdir(parents=True)
    (upstream.path / "node_modules/pad/package.json").write_text('{"name": "pad", "version": "1.0.0"}')
    (upstream.path / "node_modules/pad/index.js").write_text(f"{noise(100_000)}\npadded\n")
    return upstream


def test_a_segment_that_is_halved_under_an_idle_server_is_built_again(project, new_upstream, cache):
    (other := new_upstream("other")).commit({"b.py": "listed"})
    server = cache.serve(other, workspace=project.path)

    def finds_all():
        replies = [server.search(word, mode="literal") for word in ("padded", "marker", "listed")]
        assert all(reply.hits or "Note" in reply.text for reply in replies)
        return [reply.paths for reply in replies] == [["index.js"], ["a.js"], ["b.py"]]

    for pattern in (".packages/*pad*/*.flat", ".workspaces/*/*.flat", "[!.]*/*.flat"):
        eventually(finds_all)
        (segment,) = cache.indexes.glob(pattern)
        os.truncate(segment, segment.stat().st_size // 2)
    eventually(finds_all)


def test_a_segment_that_was_halved_stays_damaged_once_it_is_deleted(tmp_path):
    Index(tmp_path).update({"a.py": b"marker"})
    (segment,) = open_generation(tmp_path).segments
    os.truncate(segment.location, segment.size // 2)
    assert not segment.is_untouched()
    segment.location.unlink()
    assert segment.is_damaged()


def test_damage_that_keeps_size_and_time_is_noticed_on_opening(project, new_upstream, cache):
    (other := new_upstream("other")).commit({"b.py": "listed"})
    cache.sync(other, workspace=project.path)
    for word, pattern in ((b"padded", ".packages/*pad*/"), (b"marker", ".workspaces/*/"), (b"listed", "[!.]*/")):
        zero_out(*cache.indexes.glob(f"{pattern}*.flat"), word)
    server = cache.serve(other, workspace=project.path)
    assert server.search("marker", mode="literal").paths == ["a.js"]
    assert server.search("listed", mode="literal").paths == ["b.py"]
    eventually(lambda: server.search("padded", mode="literal").paths == ["index.js"])


def test_such_damage_to_a_large_index_is_noticed_in_the_background(upstream, cache, monkeypatch):
    upstream.commit({"a.py": "marker"})
    cache.sync(workspace=upstream.path)
    zero_out(*cache.indexes.glob(".workspaces/*/*.flat"), b"marker")
    monkeypatch.setattr(verification, "_QUICK_BYTES", 0)
    with running_library(load_settings({"workspace": str(upstream.path)}, cache.variables())) as library:
        eventually(lambda: "a.py" in ask(library, "search_code", patience=60, query="marker", mode="literal"))


@contextmanager
def paused(server, once_there_is):
    eventually(once_there_is, every=0.002)
    server.process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        server.process.send_signal(signal.SIGCONT)


def test_a_peer_that_is_paused_in_its_first_indexing_of_a_workspace_holds_up_nobody(upstream, cache):
    upstream.commit({"a.py": "marker", **{f"{number}.txt": "filler\n" * 60_000 for number in range(6)}})
    first = cache.serve(workspace=upstream.path)
    with paused(first, lambda: list(cache.indexes.glob(".workspaces/*/sync.lock"))):
        other = cache.serve(workspace=upstream.path)
        eventually(lambda: other.search("marker").paths == ["a.py"])
    assert first.search("marker").paths == ["a.py"]


def test_a_paused_holder_of_the_lock_is_named_and_the_others_build_their_own(upstream, cache):
    upstream.commit({"a.py": "marker"})
    first = cache.serve(upstream)
    with paused(first, lambda: [file for file in cache.indexes.glob(".acdc-claims-*") if file.stat().st_size > 1]):
        named = f"process {first.process.pid} holds sync.lock and is paused"
        other = cache.serve(upstream)
        eventually(lambda: other.search("marker").paths == ["a.py"])
        assert named in other.search("marker").text
        found = cache.cli("search", "marker", upstream).stdout
        assert named in found
        assert "a.py" in found
        assert named in cache.cli("prune").stderr
    eventually(lambda: "Note" not in other.search("marker").text)
