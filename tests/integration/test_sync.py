"""Whatever happens upstream or to a clone, one sync leaves exactly the remote's commit searchable."""

import os
import shutil
from pathlib import Path

import pytest
from support import Cache, Upstream

FIRST = {"kept.py": "marker kept", "old.py": "marker old"}
SECOND = {"old.py": None, "new.py": "marker new"}
CASES = []


def case(*expected):
    """Registers a change to a synced repository or its clone, with the files that are to be found after it."""

    def register(change):
        CASES.append(pytest.param(change, sorted(expected), id=change.__name__))
        return change

    return register


@case("kept.py", "new.py")
def amend(upstream, clone):
    upstream.commit(SECOND, "--amend")


@case("kept.py")
def rewind(upstream, clone):
    upstream.git("reset", "--hard", "HEAD~")


@case("kept.py", "new.py")
def new_history(upstream, clone):
    shutil.rmtree(upstream.path)
    Upstream(upstream.path).commit(FIRST | SECOND)


@case("kept.py", "new.py")
def other_hash_function(upstream, clone):
    shutil.rmtree(upstream.path / ".git")
    upstream.git("init", "--object-format=sha256")
    upstream.commit(SECOND)


@case("kept.py", "new.py")
def merge(upstream, clone):
    upstream.git("switch", "--create", "side", "HEAD~")
    upstream.commit({"new.py": "marker new"})
    upstream.git("switch", "main")
    upstream.commit({"old.py": None})
    upstream.git("merge", "--no-edit", "side")


@case("kept.py", "new.py")
def default_branch_renamed(upstream, clone):
    upstream.git("branch", "--move", "trunk")
    upstream.commit(SECOND)


@case("kept.py", "new.py")
def default_branch_switched(upstream, clone):
    upstream.git("switch", "--create", "next")
    upstream.commit(SECOND)


@case("kept.py", "new.py")
def default_branch_named_like_the_clones_own(upstream, clone):
    upstream.git("branch", "--move", "acdc-mcp/main")
    upstream.commit(SECOND)
    shutil.rmtree(clone)


@case("kept.py", "new.py")
def detached_head(upstream, clone):
    upstream.git("switch", "--detach")
    upstream.commit(SECOND)


@case("kept.py", "renamed.py")
def file_renamed(upstream, clone):
    upstream.commit({"old.py": None, "renamed.py": FIRST["old.py"]})


@case()
def every_file_deleted(upstream, clone):
    upstream.commit(dict.fromkeys(FIRST))


@case("kept.py", "old.py/inner.py")
def file_replaced_by_folder(upstream, clone):
    upstream.commit({"old.py": None, "old.py/inner.py": "marker inner"})


@case("kept.py")
def file_replaced_by_link(upstream, clone):
    upstream.commit({"old.py": Path("kept.py")})


@case("kept.py")
def file_grows_too_large(upstream, clone):
    upstream.commit({"old.py": "marker old\n" * 50_000})


@case("kept.py", "old.py", ":(top)a", "*", "-b", "A.py", "a.py")
def paths_that_look_like_patterns_or_each_other(upstream, clone):
    _commit_tree(upstream, ":(top)a", "*", "-b", "A.py", "a.py")


@case("kept.py", "old.py", ".git", "x" * 300)
def paths_that_cannot_be_checked_out(upstream, clone):
    _commit_tree(upstream, ".git", "x" * 300)


@case("kept.py", "old.py", ".")
def path_that_git_would_resolve(upstream, clone):
    _commit_tree(upstream, ".")


@case("kept.py", "new.py")
def submodule_with_a_dead_url(upstream, clone):
    (upstream.path / "library").mkdir()
    upstream.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},library")
    upstream.commit(SECOND | {".gitmodules": '[submodule "library"]\npath = library\nurl = ../nowhere\n'})


@case("kept.py", "new.py")
def lfs_file(upstream, clone):
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 9\n"
    upstream.commit(SECOND | {".gitattributes": "*.bin filter=lfs\n", "model.bin": pointer})


@case("kept.py", "new.py")
def lock_files_left(upstream, clone):
    for name in ("shallow.lock", "index.lock", "HEAD.lock", "packed-refs.new", "refs/heads/acdc-mcp.lock"):
        (clone / ".git" / name).touch()
    upstream.commit(SECOND)


@case("kept.py", "new.py")
def work_tree_edited(upstream, clone):
    for name in ("old.py", "new.py", "untracked.py"):
        (clone / name).write_text("marker edited")
    upstream.commit(SECOND)


@case("kept.py", "new.py")
def git_folder_deleted(upstream, clone):
    shutil.rmtree(clone / ".git")
    upstream.commit(SECOND)


def _emptied(pattern):
    def change(upstream, clone):
        for path in list((clone / ".git").glob(pattern)):
            path.unlink()
            path.touch()
        upstream.commit(SECOND)

    change.__name__ = f"emptied_{pattern.replace('/', '_').replace('*', 'all')}"
    return change


for _pattern in ("HEAD", "index", "config", "shallow", "refs/*/*", "objects/pack/*.pack"):
    case("kept.py", "new.py")(_emptied(_pattern))


def _commit_tree(upstream, *names):
    """Adds files without a work tree, which might refuse their names."""
    blob = upstream.git("hash-object", "-w", "--stdin", input=b"marker odd")
    rows = [upstream.git("ls-tree", "HEAD"), *(f"100644 blob {blob}\t{name}" for name in names)]
    tree = upstream.git("mktree", input="\n".join(rows).encode())
    upstream.git("update-ref", "HEAD", upstream.git("commit-tree", "-p", "HEAD", "-m", "Change", tree))


def _meddling_user(folder):
    """Variables for a user whose git settings would each break a careless clone or pull."""
    (folder / "hooks").mkdir()
    for hook in ("post-checkout", "post-merge", "reference-transaction"):
        (folder / "hooks" / hook).write_text(f"#!/bin/sh\ntouch {folder}/hook-ran\nexit 1\n")
        (folder / "hooks" / hook).chmod(0o755)
    (folder / "config").write_text(
        f"[core]\nhooksPath = {folder}/hooks\nautocrlf = true\nfsmonitor = {folder}/hooks/post-merge\n"
        f'[filter "lfs"]\nprocess = touch {folder}/hook-ran; false\nrequired = true\n'
        "[clone]\ndefaultRemoteName = theirs\n[pull]\nrebase = true\nff = only\n[merge]\nverifySignatures = true\n"
        "[fetch]\nprune = true\n[submodule]\nrecurse = true\n[diff]\norderFile = /missing\n[color]\nui = always\n"
    )
    return {"GIT_CONFIG_GLOBAL": str(folder / "config")}


@pytest.fixture(scope="module")
def changed(tmp_path_factory):
    """One repository for each case, all synced before and after their change."""
    folder = tmp_path_factory.mktemp("changes")
    env = _meddling_user(folder)
    changes = [each.values[0] for each in CASES]
    upstreams = {change: Upstream(folder / change.__name__ / "repo") for change in changes}
    for upstream in upstreams.values():
        upstream.commit({"kept.py": FIRST["kept.py"]})
        upstream.commit(FIRST)
    with Cache(folder / "cache") as cache:
        cache.sync(*upstreams.values(), env=env)
        for change, upstream in upstreams.items():
            change(upstream, cache.clone_of(upstream))
        cache.cli("sync", *upstreams.values(), env=env)
        with cache.locked():  # so that the server shows the result of that one sync
            yield cache, cache.serve(*upstreams.values()), upstreams


@pytest.mark.parametrize(("change", "expected"), CASES)
def test_one_sync_follows(changed, change, expected):
    cache, server, upstreams = changed
    upstream = upstreams[change]
    reply = server.search("marker", repo=upstream.name, mode="literal")
    assert sorted(reply.paths) == expected, reply.text
    assert "stale" not in reply.text
    assert upstream.git("rev-parse", "HEAD")[:12] in server.call("list_repos", repo=upstream.name).text
    assert upstream.git("-C", str(cache.clone_of(upstream)), "rev-list", "--count", "HEAD") == "1"
    assert not (cache.folder.parent / "hook-ran").exists()


@pytest.mark.parametrize("git_variables", [False, True])
def test_the_repository_around_the_cache_is_untouched(upstream, new_upstream, git_variables):
    own = new_upstream("own")
    head = own.commit({"work.py": "committed"})
    (own.path / "work.py").write_text("not committed yet")
    places = {"GIT_DIR": own.path / ".git", "GIT_WORK_TREE": own.path, "GIT_INDEX_FILE": own.path / ".git/index"}
    env = {name: str(path) for name, path in places.items() if git_variables}
    before = {path: path.read_bytes() for path in (own.path / ".git").rglob("*") if path.is_file()}
    cache = Cache(own.path / "cache")
    upstream.commit(FIRST)
    cache.sync(upstream, env=env)
    shutil.rmtree(cache.clone_of(upstream) / ".git/objects")
    commit = upstream.commit(SECOND)
    assert cache.sync(upstream, env=env)[upstream.name]["commit"] == commit
    assert {path: path.read_bytes() for path in (own.path / ".git").rglob("*") if path.is_file()} == before
    assert ((own.path / "work.py").read_text(), own.git("rev-parse", "HEAD")) == ("not committed yet", head)


def test_indexing_costs_what_changed(upstream, cache):
    def cost():
        record = cache.sync(upstream)[upstream.name]
        return record["files_indexed"], record["files_removed"]

    def stamps():
        files = [*cache.index_of(upstream).glob("*v1_*.*"), *cache.clone_of(upstream).rglob("*")]
        return {path: os.stat(path).st_mtime_ns for path in files}

    upstream.commit({f"{number}.py": f"value = {number}" for number in range(30)})
    assert cost() == (30, 0)
    before = stamps()
    assert cost() == (0, 0)
    assert stamps() == before
    (cache.clone_of(upstream) / ".git/index").write_text("damaged")
    upstream.commit({"1.py": "changed", "2.py": None})
    assert cost() == (1, 1)


def test_a_higher_size_limit_adds_files_and_a_lower_one_only_filters(upstream, cache):
    upstream.commit({"small.py": "marker", "large.py": "marker\n" * 300})
    assert cache.sync(upstream, max_file_size="1KB")[upstream.name]["files_indexed"] == 1
    assert "reads them. The next sync applies the higher limit" in cache.cli("search", "absent").stdout
    assert cache.sync(upstream, max_file_size="4KB")[upstream.name]["files_indexed"] == 1
    upstream.commit({"later.py": "marker\n" * 300})
    assert cache.sync(upstream, max_file_size="1KB")[upstream.name]["files_indexed"] == 1
    assert cache.cli("search", "marker", max_file_size="1KB").stdout.startswith("1 file ")
    assert cache.cli("search", "marker", max_file_size="4KB").stdout.startswith("3 files ")
