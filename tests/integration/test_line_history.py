"""Why a line is there, held to `git log -L` and `git blame`, and the other filters of `search_history`."""

import json
import random
import re

import pytest
from support import Cache, Upstream
from support.library import running_library

from acdc_mcp.budget import Budget
from acdc_mcp.library.request import Request
from acdc_mcp.settings import load_settings
from acdc_mcp.tools import TOOLS

FIRST = (
    "def total(cart):\n    tax = 1\n    fee = 2\n    return cart + tax + fee\n" + "\n# Padding, for the rename.\n" * 9
)
REASON = "The law changed.\n\n## not/a: header\n\nSigned-off-by: Ada <ada@example.invalid>"


def commits_in(reply):
    assert not reply.is_error, reply.text
    return re.findall(r"^([0-9a-f]{12}) ", reply.text, re.MULTILINE)


@pytest.fixture(scope="module")
def till(tmp_path_factory):
    """A repository, listed and also cloned whole and in part. `ids` has its commits, abbreviated."""
    folder = tmp_path_factory.mktemp("lines")
    till, ids = Upstream(folder / "till"), {}
    till.git("config", "uploadpack.allowFilter", "true")
    ids["first"] = till.commit({"old.py": FIRST})
    taxed = FIRST.replace("tax = 1", "tax = 5")
    ids["tax"] = till.commit({"old.py": taxed}, f"--message={REASON}", "--author=Ada <ada@example.invalid>")
    ids["fee"] = till.commit({"old.py": None, "src/new.py": taxed.replace("fee = 2", "fee = 3")})
    ids["format"] = till.commit({"src/new.py": taxed.replace("fee = 2", "fee = 3").replace("    ", "  ")})
    till.commit({".git-blame-ignore-revs": f"\ufeff# Formatting\r\n{ids['format']} # spaces\r\n{'1' * 40}\r\n"})
    till.ids = {name: commit[:12] for name, commit in ids.items()}
    till.git("clone", "-q", ".", "../whole")
    till.git("clone", "-q", "--filter=blob:none", till.url, "../partial")
    with Cache(folder / "cache") as till.cache:
        till.server = till.cache.serve(till, env={"ACDC_MCP_WORKSPACE": f"{folder}/whole,{folder}/partial"})
        yield till


@pytest.mark.parametrize("is_listed", [True, False])
def test_a_line_is_followed_through_a_rename_and_past_a_reformatting(till, is_listed):
    repo, ids = f"={till.name}" if is_listed else "workspace/whole", till.ids
    reply = till.server.call("search_history", repo=repo, path="src/new.py", lines="2")
    assert commits_in(reply) == [ids["tax"], ids["first"]]
    assert (
        "Ada: Change\n  last changed line 2\n  > The law changed.\n  > ## not/a: header\n" + ids["first"] in reply.text
    )
    assert f"as .git-blame-ignore-revs asks: {ids['format']}" in reply.text
    for question in ({"path": "src/new.py", "lines": "1-4"}, {"symbol": "total"}, {"text": "tax = 5"}, {}):
        reply = till.server.call("search_history", repo=repo, author="ADA@", since="2w", **question)
        assert commits_in(reply) == [ids["tax"]]
    assert commits_in(till.server.call("search_history", repo=repo, since="2099-01-01")) == []


def test_lines_are_counted_on_disk_and_the_uncommitted_ones_are_named(till):
    file = till.path.with_name("whole") / "src/new.py"
    committed = file.read_text()
    file.with_name("newer.py").write_text("import os\n\n" + committed.replace("fee = 3", "fee = 4"))
    file.unlink()
    try:
        reply = till.server.call("search_history", repo="workspace/whole", path="src/newer.py", lines="4-5")
        assert "Uncommitted: line 5." in reply.text
        assert commits_in(reply) == [till.ids[name] for name in ("fee", "tax", "first")]
        assert re.findall("last changed .*", reply.text) == ["last changed line 4"]
        reply = till.server.call("search_history", repo="workspace/whole", path="src/newer.py", lines="1-2")
        assert (commits_in(reply), "Uncommitted: lines 1-2." in reply.text) == ([], True)
    finally:
        file.with_name("newer.py").unlink()
        file.write_text(committed)


@pytest.mark.parametrize("question", [{"symbol": "total"}, {"text": "tax"}, {"path": "src/new.py", "lines": "2"}])
def test_a_partial_clone_is_named_as_the_cause_and_blames_no_commit(till, question):
    reply = till.server.call("search_history", repo="workspace/partial", **question)
    assert commits_in(reply) == []
    assert "the part of the history" in reply.text
    assert "workspace/partial is a partial clone" in reply.text


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ({"path": "src/new.py", "lines": "99"}, "src/new.py ends at line 22"),
        ({"path": "src/new.py", "lines": "5-2"}, "a range such as 40-52"),
        ({"path": "src", "lines": "1"}, "`path` is one file"),
        ({"lines": "1"}, "`path` is one file"),
        ({"lines": "1", "text": "tax"}, "only one of"),
        ({"since": "the other day"}, "`since` is a date"),
        ({"since": "2024-13-01"}, "`since` is a date"),
    ],
)
def test_bad_input_is_explained(till, question, message):
    reply = till.server.call("search_history", repo="workspace/whole", **question)
    assert (reply.is_error, message in reply.text) == (True, True)


def test_json_has_the_whole_body(till):
    result = till.cache.cli("history", "--path=src/new.py", "--lines=2", "--json", till)
    newest = json.loads(result.stdout)["commits"][0]
    assert (newest["body"], newest["blamed_lines"]) == (REASON, [[2, 2]])


def test_random_lines_agree_with_git(upstream, cache):
    chance, path = random.Random(0), "file0.py"
    upstream.git("config", "uploadpack.allowFilter", "true")
    lines = [f"line_{number} = 0\n" for number in range(40)]
    upstream.commit({path: "".join(lines)})
    for number in range(1, 16):
        if is_on_side := chance.random() < 0.3:
            upstream.git("switch", "-qc", f"side{number}")
        at, gone = chance.randrange(len(lines)), {}
        lines[at : at + chance.randrange(3)] = [f"step_{number}_{each} = 1\n" for each in range(chance.randrange(4))]
        if chance.random() < 0.3:
            gone, path = {path: None}, f"file{number}.py"
        upstream.commit({**gone, path: "".join(lines)})
        if is_on_side:
            upstream.git("switch", "-q", "main")
            upstream.commit({"other.py": f"other = {number}\n"})
            upstream.git("merge", "-q", "-m", "Merge", f"side{number}")
    cache.sync(upstream)
    with running_library(load_settings({}, cache.variables(upstream))) as library:
        for first in range(1, len(lines) - 5, 6):
            asked = TOOLS["search_history"].check({"path": path, "lines": f"{first}-{first + 5}", "limit": 100})
            found = asked.answer(Request(library, Budget(), 60)).facts["commits"]
            log = upstream.git("log", "-s", "--format=%H", f"-L{first},{first + 5}:{path}")
            assert [each["commit"] for each in found] == log.split()
            blame = upstream.git("blame", "-ls", "--root", f"-L{first},{first + 5}", path).split("\n")
            assert {
                line: each["commit"] for each in found for a, b in each["blamed_lines"] for line in range(a, b + 1)
            } == {line: row[:40] for line, row in enumerate(blame, first)}


def test_first_tags_are_right_where_the_walk_stops_at_older_releases(upstream, cache, monkeypatch):
    """The clock of the machine that made v3 was a week slow."""
    ids = []
    for date, tag in (("2019-01-01", "v1"), ("2021-01-01", ""), ("2021-06-01", "v2"), ("2023-01-08", "")):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"{date}T00:00:00Z")
        ids.append(upstream.commit({"a.txt": date}))
        if tag:
            upstream.git("tag", tag)
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2023-01-01T00:00:00Z")
    upstream.git("tag", "v3", upstream.commit({"b.txt": "slow"}))
    server = cache.serve(workspace=upstream.path)
    for offset, (commit, tag) in enumerate(zip(reversed(ids), ("v3", "v2", "v2", "v1"), strict=True)):
        reply = server.call("search_history", path="a.txt", limit=1, offset=offset)
        assert re.findall(r"^(\w{12}) .*\(first in (\w+)\)$", reply.text, re.MULTILINE) == [(commit[:12], tag)]
