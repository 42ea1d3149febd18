"""Real Zoekt web servers behind the same tools."""

import json
import signal
import subprocess
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from support import Cache, Upstream, eventually
from support.programs import need
from support.team import zoekt_server

BASE = "class Store:\n    def save(self, item):\n        raise RuntimeError(f'cannot save {item} to this store')\n"


@pytest.fixture(scope="module")
def upstreams(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fleet")
    lib, app, many = made = [Upstream(folder / name) for name in ("lib", "app", "many")]
    lib.commit({"lib/store.py": BASE, "lib/disk.py": "from .store import Store\n\n\nclass Disk(Store):\n    pass\n"})
    lib.commit({"big.txt": "size word\n" * 20_000, "dos.txt": b"first line\r\nsecond Line\r\n"})
    app.commit({"main.py": "from lib.disk import Disk\n\n\nclass Fast(Disk):\n    pass\n\n\nDisk().save('a \"b\"')\n"})
    many.commit({f"d{n % 3}/f{n}.c": f"int item_{n};\nint\ncommon(void) {{ return {n}; }}\n" for n in range(150)})
    return made


@pytest.fixture(scope="module")
def server(upstreams, tmp_path_factory):
    lib, app, many = upstreams
    with ExitStack() as stack:
        groups = ([lib], [app, lib], [many])
        urls = [stack.enter_context(zoekt_server(tmp_path_factory.mktemp("zoekt"), *each))[0] for each in groups]
        yield stack.enter_context(Cache(tmp_path_factory.mktemp("cache"))).serve(zoekt_urls=",".join(urls))


@pytest.mark.parametrize(
    ("mode", "query"),
    [
        *(("literal", each) for each in ("item", "SAVE(", '\'a "b"', "size", "it", "d1")),
        *(("regex", each) for each in (r"int\s+common", r"item_1\d?;", "^class [A-Z]", r"return [^0-5]", "disk|store")),
    ],
)
def test_exact_search_finds_the_files_that_git_grep_does(server, upstreams, mode, query):
    found, offset = [], 0
    while hits := server.search(query, mode=mode, output="files", offset=offset).hits:
        found, offset = found + hits, offset + len(hits)
    expected = []
    for each in upstreams:
        command = ["git", "grep", "-il", "-F" if mode == "literal" else "-P", query, "--", ":!big.txt"]
        paths = subprocess.run(command, cwd=each.path, capture_output=True, text=True).stdout.split()
        expected += [(f"fleet/{each.path.name}", path) for path in paths]
    assert sorted(found) == sorted(expected)


def test_every_tool_works_on_the_files_that_zoekt_gives(server):
    assert server.call("list_repos").text.count(": ready") == 3
    reply = server.search("common", mode="literal", path="d1")
    assert reply.text.startswith("50 files match")
    assert "3: common(void)" in reply.text
    assert server.search("line$", mode="regex").paths == ["dos.txt"]
    assert server.search("how is an item saved").paths[0] == "lib/store.py"
    assert "3:         raise" in server.search("12:00:01 ERROR cannot save apple to this store").text.split("## ")[1]
    assert server.search("disk NOT fast", mode="boolean").paths == ["lib/disk.py"]
    assert "skipped 1 file of these repositories as too large" in server.search("word", mode="literal").text
    assert server.call("find_symbol", name="Store", show="implementations").paths == ["lib/disk.py", "main.py"]
    assert server.call("find_symbol", name="Fast.save", show="definitions").paths == ["lib/store.py"]
    assert server.call("find_symbol", name="Disk", show="callers").paths == ["main.py"]
    assert "2:     def save" in server.call("read_file", repo="lib", path="lib/store.py").text
    assert "2:     def save" in server.call("read_file", symbol="Store.save").text
    assert "d1/ (50 files)" in server.call("list_files", repo="many").text
    assert "class Store" in server.call("list_files", repo="lib", path="lib/store.py").text
    for reply in (server.call("search_history", repo="lib"), server.search("x", repo="lib@v1")):
        assert "is on a Zoekt server, which has no history" in reply.text


def test_a_plain_folder_is_searched_and_only_the_first_of_several_branches(new_upstream, cache, tmp_path):
    forked, shards = new_upstream("forked"), tmp_path / "zoekt"
    forked.commit({"a.py": "marker = 1\n"})
    forked.git("checkout", "-qb", "other")
    forked.commit({"b.py": "marker = 2\n", "big.txt": "size word\n" * 20_000})
    forked.git("checkout", "-q", "-")
    forked.zoekt_branches = "HEAD,other"
    (tmp_path / "plain").mkdir()
    (tmp_path / "plain/c.py").write_text("marker = 3\n")
    command = [need("zoekt-index"), "-index", shards, "-disable_ctags", tmp_path / "plain"]
    subprocess.run(command, check=True, capture_output=True)
    with zoekt_server(shards, forked) as (url, _):
        server = cache.serve(zoekt_urls=url)
        for mode in ("literal", "ranked"):
            assert sorted(server.search("marker", mode=mode).hits) == [("fleet/forked", "a.py"), ("plain", "c.py")]
        assert "marker = 3" in server.call("read_file", path="c.py").text
        assert server.call("list_repos").text.count("1 file indexed, 0 skipped") == 2


def test_a_local_copy_wins_and_shares_one_ranking(new_upstream, cache, tmp_path):
    shared, other = new_upstream("shared"), new_upstream("other")
    shared.commit({"a.py": "marker = 'old'\n"})
    other.commit({"b.py": "marker = 2\n"})
    shared.zoekt_name = shared.name
    with zoekt_server(tmp_path / "zoekt", shared, other) as (url, _):
        shared.commit({"a.py": "marker = 'new'\n"})
        server = cache.serve(shared, zoekt_urls=url)
        reply, dependants = server.search("marker"), server.call("list_repos", depends_on="marker")
    assert sorted(reply.hits) == [("fleet/other", "b.py"), (shared.name, "a.py")]
    assert "'new'" in reply.text
    assert "on Zoekt provide and require is not known: fleet/other." in dependants.text


def test_a_server_that_is_slow_or_down_is_named_and_the_rest_answer(upstreams, cache, tmp_path):
    lib, app, _ = upstreams
    with zoekt_server(tmp_path / "a", app, lib) as (first, process), zoekt_server(tmp_path / "b", lib) as (second, _):
        server = cache.serve(zoekt_urls=f"{first},{second}")
        assert len(server.search("Disk", mode="literal").hits) == 2
        for trouble, words in ((signal.SIGSTOP, "did not answer"), (signal.SIGKILL, "is down")):
            process.send_signal(trouble)
            reply = eventually(lambda words=words: words in (it := server.search("Disk", mode="literal")).text and it)
            assert reply.hits == [("fleet/lib", "lib/disk.py")]
            assert f"Zoekt at {first}" in reply.text
            assert "1 repository went unsearched: fleet/app" in reply.text


def test_a_server_that_is_loading_or_stops_at_a_limit_says_so(cache):
    """A real one is in these states only by chance, so this one replays what it sends then."""
    repo = {
        "Repository": {"Name": "a/b", "Branches": [{"Name": "HEAD", "Version": "1" * 40}]},
        "Stats": {"Documents": 9},
    }
    result = {"Files": None, "FileCount": 0, "FilesSkipped": 5, "ShardsSkipped": 0, "Crashes": 1}

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"List": {"Repos": [repo], "Crashes": 1}, "Result": result}).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as stand_in:
        threading.Thread(target=stand_in.serve_forever, daemon=True).start()
        server = cache.serve(zoekt_urls=f"http://ana:hunter2hunter2@127.0.0.1:{stand_in.server_port}")
        text = server.search("marker", mode="literal").text
        stand_in.shutdown()
    assert "is still loading" in text
    assert "stopped at a limit" in text
    assert "hunter2" not in text + server.stderr
