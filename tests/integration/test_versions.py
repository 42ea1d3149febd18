"""Versions on demand, comparisons and history, held to what git itself says."""

import json
import random
import re
import shutil

import pytest
from support import eventually
from support.library import ask, running_library
from support.remotes import HttpRemote

from acdc_mcp.budget import Budget
from acdc_mcp.history import store
from acdc_mcp.library.request import Request
from acdc_mcp.settings import load_settings
from acdc_mcp.tools import TOOLS

QUOTE = 'def url_quote(text):\n    """Quotes it."""\n    return text.replace(" ", "%20")\n\n\n'
JOIN = "def join(base, path):\n    first = base.rstrip('/')\n    return first + '/' + path\n"
SPLIT = "def split(url):\n    return url.split('/')\n"


@pytest.fixture
def project(new_upstream):
    project = new_upstream("till")
    project.git("config", "uploadpack.allowFilter", "true")
    project.commit({"src/urls.py": QUOTE + JOIN + SPLIT, "src/same.py": "steady = 1\n", "docs/a.md": "# A\n"})
    project.git("tag", "-a", "-m", "one", "v1.0.0")
    project.removal = project.commit({"src/urls.py": JOIN + SPLIT}, "--message=Drop the quoting")
    changes = {"src/urls.py": SPLIT.replace("(url)", "(url, limit)"), "src/paths.py": JOIN, "docs/a.md": "# B\n"}
    project.commit({**changes, "tests/test_urls.py": "def test_split():\n    pass\n"})
    project.git("tag", "till-2.0.0")
    project.git("tag", "helper-2.0.0", "HEAD^")
    project.commit({"src/new.py": "fresh = 1\n"})
    return project


def test_three_calls_show_where_a_name_was_when_it_went_and_which_commit_did_it(project, serve, cache):
    server = serve(project)
    assert server.call("find_symbol", name="url_quote", repo="till@1.0.0").hits == [
        (f"{project.name}@v1.0.0", "src/urls.py")
    ]
    changes = server.call("compare_versions", repo="till", base="1.0.0", head="2.0.0")
    assert changes.paths == ["src/paths.py", "src/urls.py", "tests/test_urls.py", "docs/a.md"]
    assert "removed: url_quote\nmoved to src/paths.py: join\nnew signature: def split(url, limit)" in changes.text
    for question in ({"symbol": "url_quote"}, {"text": "url_quote"}, {"query": "QUOTING drop"}):
        newest = server.call("search_history", repo="till", **question).text.split("\n\n")[1]
        assert re.match(rf"{project.removal[:12]} \S+ Test: .* \(first in helper-2.0.0\)", newest)
    assert (cache.clone_of(project) / ".git/shallow").read_text().count("\n") == 1
    assert server.search("url_quote", mode="literal").hits == []


def test_a_ref_is_never_replaced_by_another_and_stays_text(project, serve, tmp_path):
    project.git("tag", "v2.0.0", "v1.0.0^{}")
    server = serve(project)
    assert "The nearest are: v1.0.0" in server.search("x", repo="till@1.0.1").text
    assert "is ambiguous" in server.search("x", repo="till@2.0.0").text
    assert "has no commit" in server.search("x", repo=f"till@{'a' * 40}").text
    for ref in (f"--upload-pack=touch {tmp_path}/run", f"--output={tmp_path}/run", "main:refs/x", "*"):
        assert server.search("x", repo=f"till@{ref}").is_error
        assert server.call("compare_versions", base=ref).is_error
    assert not (tmp_path / "run").exists()


def test_branches_follow_the_remote_and_commits_may_be_abbreviated(project, serve):
    server = serve(project)
    assert server.search("url_quote", repo=f"till@{project.removal[:8]}^").paths == ["src/urls.py"]
    project.git("switch", "-qc", "topic/x")
    for number in range(2):
        project.commit({"topic.py": f"step_{number} = 1\n"})
        assert f"step_{number}" in server.call("read_file", repo="till@topic/x", path="topic.py").text
    listing = server.call("list_repos", versions=True).text
    assert re.findall(r"^(\S+): ", listing, re.M) == ["till-2.0.0", "v1.0.0", "main", "topic/x", "helper-2.0.0"]


def test_a_file_that_versions_share_is_indexed_and_shown_once(project, serve, cache):
    server = serve(project)
    eventually(lambda: server.search("steady").hits)
    reply = server.search("steady", repo="till@1.0.0,till@2.0.0")
    assert reply.hits == [(f"{project.name}@till-2.0.0", "src/same.py")]
    assert f"(the same file is in {project.name}@v1.0.0)" in reply.text
    (segment,) = cache.index_of(project).glob("*.flat")
    assert segment.stat().st_nlink == 3


def test_offline_what_was_fetched_answers_and_the_rest_says_why_not(project, cache):
    cache.sync(project)
    assert cache.cli("search", "url_quote", "--repo=till@1.0.0", project).returncode == 0
    assert cache.cli("history", "quoting", project).returncode == 0
    project.git("tag", "v3.0.0", "HEAD~2")
    assert "v3.0.0" in cache.cli("status", "--versions", project).stdout
    shutil.rmtree(project.path)
    assert cache.cli("search", "url_quote", "--repo=till@1.0.0", project).returncode == 0
    assert project.removal[:12] in cache.cli("history", "quoting", project).stdout
    result = cache.cli("search", "join", "--repo=till@3.0.0", project)
    assert result.returncode == 2
    assert "@v3.0.0 failed" in result.stderr


def test_a_version_does_not_wait_for_the_sync_lock(project, cache):
    with cache.locked():
        assert cache.serve(project).search("url_quote", repo="till@v1.0.0").paths == ["src/urls.py"]


def test_a_server_without_partial_clones_still_answers(project, serve):
    project.git("config", "uploadpack.allowFilter", "false")
    with HttpRemote(project.path.parent) as remote:
        assert project.removal[:12] in serve(remote.url(project)).call("search_history", text="url_quote").text


def test_the_blobs_of_a_question_come_in_one_batch(project, serve):
    with HttpRemote(project.path.parent) as remote:
        server = serve(remote.url(project))
        assert not server.call("search_history").is_error
        before = remote.packs_sent
        assert project.removal[:12] in server.call("search_history", text="url_quote", path="src/urls.py").text
        assert remote.packs_sent == before + 1


def test_the_number_of_versions_is_bounded(upstream, cache, monkeypatch):
    monkeypatch.setattr(store, "MOST_KEPT", 3)
    monkeypatch.setattr(store, "MOST_HELD", 2)
    commits = [upstream.commit({"a.py": f"marker_{number} = 1\n"}) for number in range(6)]
    cache.sync(upstream)
    with running_library(load_settings({}, cache.variables(upstream))) as library:
        for number in (*range(5), 0):
            assert f"marker_{number}" in ask(library, "read_file", 60, repo=f"repo@{commits[number]}", path="a.py")
    assert len(list(cache.indexes.glob(".versions/[!.]*"))) <= 4


def test_a_workspace_is_compared_with_its_head_and_has_its_own_history(project, serve, tmp_path):
    (project.path / "src/paths.py").write_text(JOIN.replace("first", "start"))
    (project.path / "src/extra.py").write_text("def added():\n    pass\n")
    (project.path / "src/new.py").unlink()
    (project.path / ".gitattributes").write_text("* diff=run filter=run\n")
    for key in ("diff.run.textconv", "diff.external", "filter.run.clean", "core.fsmonitor"):
        project.git("config", key, f"touch {tmp_path}/run;")
    server = serve(workspace=project.path)
    reply = server.call("compare_versions", path="src")
    assert reply.paths == ["src/extra.py", "src/new.py", "src/paths.py"]
    assert "changed inside: join" in reply.text
    assert "\n-    first = base" in server.call("compare_versions", symbol="join").text
    assert "moved from src/urls.py to src/paths.py" in server.call("search_history", symbol="join").text
    assert server.search("url_quote", repo="till@1.0.0").hits == [("workspace/till@v1.0.0", "src/urls.py")]
    assert not (tmp_path / "run").exists()


def test_the_commands_print_json(project, cli):
    found = json.loads(cli("compare", "1.0.0", "2.0.0", "--path=src/urls.py", "--json", project).stdout)
    assert {each["name"]: each["change"] for each in found["files"][0]["definitions"]}["url_quote"] == "removed"
    assert "-def url_quote(text):" in found["diff"]
    found = json.loads(cli("history", "--text=url_quote", "--json", project).stdout)
    assert [each["first_tag"] for each in found["commits"]] == ["helper-2.0.0", "v1.0.0"]


def random_history(upstream, chance):
    def text():
        return "".join(f"{chance.choice('abc')}_word = {chance.randrange(99)}\n" for _ in range(chance.randrange(3, 9)))

    commits = []
    for number in range(14):
        paths = [f"{chance.choice(['', 'd/', 'd/e/'])}{chance.choice('pqrs')}.py" for _ in range(2)]
        changes = {path: None if chance.random() < 0.2 else text() for path in paths}
        if number and chance.random() < 0.3:
            upstream.git("switch", "-qc", f"side{number}", chance.choice(commits))
            commits.append(upstream.commit({f"side{number}.py": text()}))
            upstream.git("switch", "-q", "main")
            upstream.git("merge", "-q", "--no-ff", "-m", "Merge", f"side{number}")
        if (tracked := upstream.git("ls-files").split()) and chance.random() < 0.3:
            upstream.git("mv", chance.choice(tracked), f"moved{number}.py")
        commits.append(upstream.commit(changes))
    return commits


@pytest.mark.parametrize("seed", range(2))
def test_random_histories_agree_with_git(upstream, cache, seed):
    chance = random.Random(seed)
    upstream.git("config", "uploadpack.allowFilter", "true")
    commits = random_history(upstream, chance)
    cache.sync(upstream)
    with running_library(load_settings({"max_reply_size": "1MB"}, cache.variables(upstream))) as library:

        def facts(tool, **arguments):
            return TOOLS[tool].check(arguments).answer(Request(library, Budget(), 60)).facts

        for _ in range(4):
            base, head = chance.sample(commits, 2)
            files = facts("compare_versions", base=base, head=head)["files"]
            rows = [row.split("\t") for row in upstream.git("diff", "--name-status", "-M", base, head).splitlines()]
            assert {(each["status"][0], each["path"]) for each in files} == {
                ({"A": "a", "D": "r", "M": "c", "R": "m"}[row[0][0]], row[-1]) for row in rows
            }
            for path in [each["path"] for each in files if each["status"] == "changed"][:1]:
                diff = facts("compare_versions", base=base, head=head, path=path)["diff"]
                assert diff == upstream.git("diff", base, head, "--", path).splitlines()[4:]
            listed = facts("list_files", repo=f"repo@{head}", path="**")["entries"]
            assert [each["path"] for each in listed] == upstream.git("ls-tree", "-r", "--name-only", head).split()
            word, path = f"{chance.choice('abc')}_word", chance.choice(["d", "d/e", "d/p.py"])
            for question, options in (({"path": path}, ["--", path]), ({"text": word}, [f"-S{word}"])):
                found = facts("search_history", repo=f"repo@{head}", limit=100, **question)["commits"]
                assert [each["commit"] for each in found] == upstream.git("log", "--format=%H", head, *options).split()
