"""Reviewing a branch or uncommitted work, held to `git diff` and `git status`."""

import hashlib
import os
from contextlib import contextmanager

import pytest
from support import Cache, Upstream
from support.library import running_library
from support.messy_checkouts import WORD, MessyCheckout

from acdc_mcp.budget import Budget
from acdc_mcp.library.request import Request
from acdc_mcp.settings import load_settings
from acdc_mcp.tools import TOOLS

LONG = "".join(f"value_{number} = {number}\n" for number in range(900))


@pytest.fixture(scope="module")
def forked(tmp_path_factory):
    """One server on a repository and on a clone of it. `feature` and `main` have each moved on since they parted."""
    folder = tmp_path_factory.mktemp("forked")
    remote = Upstream(folder / "till")
    remote.git("config", "uploadpack.allowFilter", "true")
    remote.commit({"till.py": "def total():\n    return 1\n", "uv.lock": "old\n", "old.md": "# Moves\n\nas it is\n"})
    remote.git("switch", "-qc", "feature")
    remote.commit({"till.py": "def total():\n    return 2\n", "uv.lock": "new\nlocked\n", "logo.png": b"\0"})
    remote.commit({"old.md": None, "new.md": "# Moves\n\nas it is\n", "tests/test_long.py": LONG})
    remote.git("switch", "-q", "main")
    remote.commit({"later.py": "later = 1\n"})
    remote.git("tag", "v1")
    remote.git("clone", "-q", "--branch=feature", ".", str(folder / "clone"))
    with Cache(folder / "cache") as cache:
        yield remote, cache.serve(remote, workspace=folder / "clone", env={"GIT_EXTERNAL_DIFF": "false"})


FEATURE = ["till.py", "tests/test_long.py", "new.md", "logo.png", "uv.lock"]


@pytest.mark.parametrize("repo", ["workspace/clone", "/till"])
@pytest.mark.parametrize(
    ("question", "has_later"),
    [
        ({"base": "main", "head": "feature"}, False),
        ({"base": "origin/main", "head": "feature"}, False),
        ({"base": "v1...feature"}, False),
        ({"base": "main..feature"}, True),
        ({"base": "v1", "head": "feature"}, True),
    ],
)
def test_a_branch_is_not_blamed_for_its_base(forked, repo, question, has_later):
    remote, server = forked
    repo = f"={remote.name}" if repo == "/till" else repo
    reply = server.call("compare_versions", repo=repo, path="!tests", **question)
    assert sorted(reply.paths) == sorted({*FEATURE, *["later.py"] * has_later} - {"tests/test_long.py"})
    assert ("from the merge base with" in reply.text) == (not has_later)


def test_the_whole_diff_comes_in_pages_with_source_first_and_lock_files_counted(forked):
    remote, server = forked
    pages, offset = [], "0"
    while offset:
        pages.append(server.call("compare_versions", repo="workspace/clone", base="main", output="diff", offset=offset))
        offset = pages[-1].text.split("\n")[0].partition("More: offset=")[2].rstrip(".")
    assert len(pages) > 1
    assert list(dict.fromkeys(path for page in pages for path in page.paths)) == FEATURE
    lines = [line for page in pages for line in page.text.split("\n\n", 1)[1].split("\n")]
    expected = [remote.git("diff", "main...feature", "--", path) for path in FEATURE[:2]]
    assert [line for line in lines if line[0] in "@+- "] == [
        line for diff in expected for line in diff[diff.index("@@") :].split("\n")
    ]
    assert lines[-1] == "(generated: +2 -1 lines; ask with `path` for the diff)"
    assert {"(binary)", "(moved from old.md)"} <= set(lines)
    assert "+locked" in server.call("compare_versions", repo="workspace/clone", base="main", path="uv.lock").text


def test_a_local_base_that_is_behind_its_remote_is_pointed_out(forked):
    remote, server = forked
    remote.git("-C", "../clone", "branch", "stale", "origin/feature~2")
    remote.git("-C", "../clone", "update-ref", "refs/remotes/origin/stale", "origin/feature~1")
    reply = server.call("compare_versions", repo="workspace/clone", base="stale", path="till.py")
    assert "this includes 1 commit that origin/stale already has" in reply.text


@contextmanager
def comparing(cache, folder):
    """Gives a function that returns the files of `compare_versions`, as `--json` has them."""
    with running_library(
        load_settings({"workspace": str(folder), "max_reply_size": "1MB"}, cache.variables())
    ) as library:
        yield (
            lambda **given: TOOLS["compare_versions"].check(given).answer(Request(library, Budget(), 60)).facts["files"]
        )


def test_what_a_checkout_converts_or_leaves_out_is_no_change(upstream, cache):
    content = b"large\n"
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{hashlib.sha256(content).hexdigest()}\nsize 6\n"
    rules = "id.c ident\ndos.txt eol=crlf\nlatin.txt working-tree-encoding=latin1\nrot.txt filter=rot\n"
    upstream.git("config", "filter.rot.clean", "tr a-z n-za-m")
    upstream.git("config", "filter.rot.smudge", "tr a-z n-za-m")
    files = {"id.c": "/* $Id$ */\n", "dos.txt": "a\n", "latin.txt": b"caf\xe9\n", "rot.txt": "a\n", "lfs.bin": pointer}
    upstream.commit({".gitattributes": rules, "away/a.py": "a = 1\n", **files})
    for name in files:
        (upstream.path / name).unlink()
    upstream.git("checkout", ".")
    upstream.git("sparse-checkout", "set", "here")
    for name in files:
        os.utime(upstream.path / name, (1, 1))  # or git would doubt a file that is as young as its index
    upstream.git("update-index", "--refresh")
    (upstream.path / "lfs.bin").write_bytes(content)
    os.utime(upstream.path / "id.c")
    with comparing(cache, upstream.path) as changed:
        assert changed() == []
        with (upstream.path / "id.c").open("a") as file:
            file.write("int x;\n")
        assert [each["diff"] for each in changed(output="diff")] == [["@@ -1 +1,2 @@", " /* $Id$ */", "+int x;"]]


def differs_from_head(checkout, inside, name):
    entry = checkout.git("-C", inside or ".", "ls-tree", "HEAD", "--", name.removeprefix(inside)).split()
    path = checkout.path / name
    if not entry or not os.path.lexists(path):
        return bool(entry) or os.path.lexists(path)
    data = os.readlink(bytes(path)) if path.is_symlink() else path.read_bytes()
    mode = "120000" if path.is_symlink() else "100755" if path.stat().st_mode & 0o100 else "100644"
    return (entry[0], entry[2]) != (mode, checkout.git("hash-object", "--stdin", input=data))


def named_by_git_status(checkout):
    """Less the files whose change is staged and also undone on disk, which are again as they are in HEAD."""
    names = set()
    for inside in checkout.repositories():
        options = ("-bz", "-uall", "--no-renames", "--ignore-submodules=dirty")
        rows = [row for row in checkout.git("-C", inside or ".", "status", *options).split("\0")[1:] if row]
        for row in rows:
            is_twice = sum(other[3:] == row[3:] for other in rows) > 1 or (" " not in row[:2] and row[0] != "?")
            if not is_twice or row[3:] == "lib" or differs_from_head(checkout, inside, inside + row[3:]):
                names.add(inside + row[3:])
    return names


@pytest.mark.parametrize("seed", range(2 * int(os.environ.get("FUZZ_TIMES", 1))))
def test_a_messy_checkout_has_the_changes_that_git_status_names(tmp_path, cache, seed):
    checkout, steps = MessyCheckout(tmp_path / "messy", seed), []
    with comparing(cache, checkout.path) as changed:
        for _ in range(12):
            steps += [checkout.step() for _ in range(4)]
            files = changed(output="diff")
            named = {path for each in files for path in (each["path"], each["old_path"]) if path}
            assert named == named_by_git_status(checkout), steps
            assert f"TOKEN={WORD}" not in str(files)


def test_renames_and_many_translations_are_told_briefly(upstream, cache):
    locales = {
        f"locales/{code}.json": f'{{\n  "pay": "{code}",\n  "gone": "{code}!"\n}}\n' for code in ("de", "en", "fr")
    }
    packages = {
        f"p{number}/{name}": text for number in (1, 2) for name, text in (("__init__.py", ""), ("a.py", "a = 1\n"))
    }
    till = "def total(items):\n    return sum(items)\n"
    upstream.commit(
        {"till.py": till, "Cart.java": "class Cart {\n}\n", **locales, **{f"old/{k}": v for k, v in packages.items()}}
    )
    (upstream.path / "old").rename(upstream.path / "new")
    (upstream.path / "Cart.java").unlink()
    edits = {path: text.replace(text[text.index(",") : -3], "") for path, text in locales.items()}
    for path, text in {
        "till.py": till.replace("total", "amount"),
        "Basket.java": "class Basket {\n}\n",
        **edits,
    }.items():
        (upstream.path / path).write_text(text)
    server = cache.serve(workspace=upstream.path)
    repo = f"workspace/{upstream.path.name}"
    assert server.call("compare_versions", repo=repo).text.split("\n\n")[1].replace(f"## {repo}: ", "").split("\n") == [
        *("Basket.java", "(moved from Cart.java)", "renamed: Cart → Basket"),
        *(line for path in packages for line in (f"new/{path}", f"(moved from old/{path})")),
        *("till.py", "renamed: total → amount"),
        *("locales/de.json", "removed: gone", "(the same keys in locales/en.json, locales/fr.json)"),
    ]
    upstream.commit()
    upstream.commit({"till.py": "def amount( items ):\n  return sum( items )\n"})
    for name, effects in (("amount", []), ("total", ["added to till.py"])):
        lines = server.call("search_history", repo=repo, symbol=name).text.split("\n")
        assert [it[2:] for it in lines if it[:2] == "  "] == ["renamed from total to amount in till.py", *effects]
    reply = server.call("compare_versions", repo=repo, base="HEAD~2", head="HEAD~1", symbol="amount")
    assert reply.text.split("\n")[-3:] == ["-def total(items):", "+def amount(items):", "     return sum(items)"]
