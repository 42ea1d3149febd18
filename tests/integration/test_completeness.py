"""A reply is whole, or says what it left out."""

import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import Cache, Reply, Upstream, eventually
from support.fuzz import seeded
from support.library import ask, open_library
from support.processes import after

from acdc_mcp.errors import UsageError
from acdc_mcp.languages.outlines import outline
from acdc_mcp.search import definitions
from acdc_mcp.settings import load_settings

FILLER = "filler = 1\n"
POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'a' * 64}\nsize 12345\n"
DECOMPOSED = unicodedata.normalize("NFD", "résumé.md")
FILES = {
    "pay/small.py": "card_cvv = 1\n",
    "pay/huge.lock": FILLER * 60_000 + "card_cvv = 2\n",
    "logo.png": b"\x89PNG\0" * 200_000,
    "late_nul.py": FILLER * 1000 + "\0\nafter_the_nul = 1\n",
    "model.bin": POINTER,
    "state.go": "package a\n\nconst (\n\tStateIdle = iota\n\tStateBusy\n)\n",
    **{
        f"use/u{n}.go": f"package a\n\nfunc f{n}() {{ set(StateBusy, StateBusy) }}\n" + "// x\n" * 2000
        for n in range(210)
    },
    "first.py": "def twice(): ...\n",
    "second.java": "class Big {\n" + "  int a = 1;\n" * 17_000 + "  enum E { once, twice }\n}\n",
    **{f"a{n}/x.txt": "braced\n" for n in range(22)},
    **{f"loads{n}.py": f"class C{n}:\n    def loads(self): ...\n" for n in range(11)},
    "app/[slug]/page.tsx": "routed\n",
    "app/s/page.tsx": "routed\n",
    DECOMPOSED: unicodedata.normalize("NFD", "Mon résumé\n"),
    "retry.py": "def retry_upload(): ...\n",
    "up.go": "package a\n\n// retry_upload\n",
    "sync/once.go": "package sync\n\ntype Once struct{}\n",
    "sync/mutex.go": "package sync\n\n// sync sync sync, at once\ntype Mutex struct{}\n",
    "min.js": "".join(f"function f{n}(){{return {n}}}" for n in range(7000)),
    "compose.yml": "services:\n  web:\n    memory: 1g\n  db:\n    memory: 2g\n",
}


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("completeness")
    upstream = Upstream(folder / "repo")
    upstream.commit(FILES)
    with Cache(folder / "cache") as cache:
        cache.sync(upstream)
        yield cache, upstream


@pytest.fixture(scope="module")
def server(served):
    return served[0].serve(served[1])


def test_large_files_are_named_beside_the_hits_and_can_be_searched_and_read(server):
    assert "1 file skipped as too large" in server.search("card_cvv", mode="literal").text
    reply = server.search("card_cvv", mode="literal", large_files=True)
    assert (reply.paths, "Note" in reply.text) == (["pay/small.py", "pay/huge.lock"], False)
    assert "60001: card_cvv = 2" in server.call("read_file", path="pay/huge.lock", start_line=60_001).text


def test_definitions_that_the_index_did_not_mark_are_found(server):
    assert server.call("find_symbol", name="StateBusy").paths == ["state.go"]
    assert server.call("find_symbol", name="twice").paths == ["first.py", "second.java"]
    assert "and about 3 more" in server.call("find_symbol", name="Other.loads").text


def test_paths_and_text_as_people_have_them(server):
    choices = ",".join(f"a{n}" for n in range(22))
    assert server.search("braced", mode="literal", path=f"{{{choices}}}/**").text.startswith("22 files")
    assert len(server.search("routed", path="*.{js, tsx}").hits) == 2
    assert server.search("routed", path="app/[slug]/**").paths == ["app/[slug]/page.tsx"]
    assert server.search("after_the_nul").paths == ["late_nul.py"]
    assert "Git LFS" in server.call("read_file", path="model.bin").text
    assert "1: Mon" in server.call("read_file", path="résumé.md").text
    assert server.search("résumé").paths == [DECOMPOSED]
    assert "function f6000()" in server.call("read_file", path="min.js", symbol="f6000").text
    assert "(in services.db)" in server.search("memory:", mode="literal").text


def test_a_ranked_query_is_read_as_it_was_meant_and_says_what_it_lacks(server):
    reply = server.search("retry_upload lang:go")
    assert (reply.paths, '"lang:go" was read as' in reply.text) == (["up.go"], True)
    assert "no filters such as" in server.search("retry_upload path:retry.py", mode="literal").text
    assert 'holds "kafka", "rebalance"' in server.search("kafka rebalance in the routed app").text
    assert server.search("sync once").paths[0] == "sync/once.go"


def test_many_slow_calls_leave_pings_and_the_exit_prompt(upstream, serve):
    upstream.commit({"a.json": '{"key":"value"},' * 25_000})
    server = serve(upstream)
    assert server.search("value").hits
    slow = {"query": ".{1000}" * 3 + "[@#]", "mode": "regex"}
    calls = [server.send("tools/call", name="search_code", arguments=slow) for _ in range(70)]
    assert server.request("ping") == {}
    assert "Too many calls" in server.receive(calls[-1])["content"][0]["text"]
    assert server.close() == 0


def test_more_repositories_than_descriptors_are_all_searched_and_bundled(new_upstream, cache):
    upstreams = [new_upstream(f"r{number}") for number in range(100)]
    for number, each in enumerate(upstreams):
        each.commit({"a.py": f"marker = {number}\n"})
    server = cache.serve(f"{upstreams[0].path.parent}/*", prefix=after("ulimit -n 200"))
    eventually(lambda: server.search("marker", mode="literal").text.startswith("100 files") and server.logs("bundled"))
    assert server.call("list_repos").text.startswith("100 repositories; showing 1-50")
    upstreams[7].commit({"a.py": "changed = 1\n"})
    eventually(lambda: server.search("marker", mode="literal").text.startswith("99 files"))
    assert server.search("changed").hits == [(upstreams[7].name, "a.py")]


@pytest.fixture(scope="module")
def library(served):
    return open_library(load_settings({}, served[0].variables(served[1])))


def every_path(library, tool, **arguments):
    """The paths on all pages, and the notes."""
    paths, notes, more = [], "", [None, 0]
    while more:
        text = ask(library, tool, offset=int(more[1]), limit=100, **arguments)
        paths, notes = paths + Reply(text, False).paths, notes + "".join(re.findall("^Note: .*", text, re.MULTILINE))
        more = re.search(r"More: offset=(\d+)", text.partition("\n")[0])
    return set(paths), notes


TEXTS = {path: text for path, text in FILES.items() if isinstance(text, str)}
WORDS = st.sampled_from(sorted({word for text in TEXTS.values() for word in re.findall(r"\b[A-Za-z_]{4,}\b", text)}))


@seeded(25)
@given(WORDS, st.booleans())
def test_exact_search_equals_a_scan_of_the_whole_commit_or_says_why_not(library, word, large_files):
    found, notes = every_path(
        library, "search_code", query=word, mode="literal", large_files=large_files, output="files"
    )
    expected = {path for path, text in TEXTS.items() if word.lower() in text.lower()}
    assert found <= expected
    assert all(path in notes and not large_files for path in expected - found)


@pytest.mark.parametrize("most_bytes", [0, 1_000_000])
def test_find_symbol_equals_parsing_every_file_or_says_why_not(library, most_bytes, monkeypatch):
    monkeypatch.setattr(definitions, "_UNMARKED_BESIDE_A_FIND", most_bytes)
    outlines = {path: outline(path, text.encode()) for path, text in TEXTS.items() if not path.startswith("use/")}
    defined = {(each.name, path) for path, outline in outlines.items() if outline for each in outline.definitions}
    for name in sorted({name for name, path in defined if path != "min.js"}):
        found, notes = every_path(library, "find_symbol", name=name, show="definitions")
        assert {path for each, path in defined if each == name} <= found or "were not parsed" in notes


@seeded(200)
@given(st.lists(st.sampled_from(["repo", "re", "=", "!", ",", "@", "v1", "pkg:", "/", " ", "#", "\0", "é", "://"])))
def test_any_repo_filter_selects_or_gets_a_clear_error(library, pieces):
    try:
        assert ask(library, "search_code", query="routed", repo="".join(pieces)).startswith("2 files match")
    except UsageError as error:
        assert str(error).isprintable()
