"""A reply is about the tree that the agent is in: the whole checkout, or the worktree that it names."""

import shutil
from types import SimpleNamespace

import pytest
from support import Cache, Upstream

FILES = {
    ".gitignore": "scratch/\n",
    "lib/pay.py": "def pay(a):\n    return 'old'\n",
    "use.py": "from lib.pay import pay\n\npay(1)\n",
}
BROKEN = "def pay(a, b):\n    return 'new'\n"


@pytest.fixture(scope="module")
def trees(tmp_path_factory):
    """One worktree is inside the checkout, one has the checkout's own folder name, and one has no work."""
    top = tmp_path_factory.mktemp("trees").resolve()
    main = Upstream(top / "shop")
    main.commit(FILES)
    inside, beside, idle = main.path / ".claude/worktrees/fix it", top / "task/shop", top / "idle"
    for folder in (inside, beside, idle):
        main.git("worktree", "add", "--quiet", "--detach", str(folder))
    for folder in (inside, beside):
        (folder / "lib/pay.py").write_text(BROKEN)
    with Cache(top / "cache") as cache:
        server = cache.serve(workspace=main.path)
        yield SimpleNamespace(main=main, inside=inside, beside=beside, idle=idle, cache=cache, server=server)


@pytest.mark.parametrize(("which", "name"), [("inside", "workspace/fix it"), ("beside", "workspace/task/shop")])
def test_every_tool_takes_a_worktree_by_its_folder_or_by_the_name_in_a_reply(trees, which, name):
    folder, call = getattr(trees, which), trees.server.call
    for repo in (str(folder), f"{folder}/", str(folder / "lib"), name):
        assert call("search_code", query="'new'", mode="literal", repo=repo).hits == [(name, "lib/pay.py")]
    repo = str(folder)
    assert call("find_impact", repo=repo).hits == [(name, "use.py")]
    assert "def pay(a, b)" in call("find_symbol", name="pay", repo=repo).text
    assert "'new'" in call("read_file", path="lib/pay.py", repo=repo).text
    assert "'old'" in call("read_file", path="lib/pay.py", repo=f"{repo}@HEAD").text
    assert "def pay(a, b)" in call("list_files", path="lib/pay.py", repo=repo).text
    assert "+def pay(a, b)" in call("compare_versions", path="lib/pay.py", repo=repo).text
    assert "Change" in call("search_history", repo=repo).text
    assert name in call("list_repos", repo=repo).text
    assert call("search_code", query="'new'", mode="literal").hits == []


@pytest.mark.parametrize("which", ["inside", "beside"])
def test_an_absolute_path_is_read_in_its_own_worktree(trees, which):
    folder, call = getattr(trees, which), trees.server.call
    assert "'new'" in call("read_file", path=f"{folder}/lib/pay.py").text
    assert "'new'" in call("read_file", path=f"{folder}/lib/pay.py:2", repo="workspace/shop").text
    assert "def pay(a, b)" in call("find_symbol", name="pay", at=f"{folder}/use.py:3").text
    assert "'old'" in call("read_file", path=f"{trees.main.path}/lib/pay.py").text


def test_no_change_names_the_worktrees_that_have_one(trees):
    for tool in ("find_impact", "compare_versions"):
        text = trees.server.call(tool).text
        assert [str(each) in text for each in (trees.inside, trees.beside, trees.idle)] == [True, True, False]


def test_a_command_takes_a_worktree_too(trees, monkeypatch):
    monkeypatch.chdir(trees.main.path)
    assert trees.cache.cli("impact", "--repo", "../task/shop").returncode == 1
    assert "'new'" in trees.cache.cli("read", ".claude/worktrees/fix it/lib/pay.py").stdout
    assert "workspace/task/shop" in trees.cache.cli("status", "--repo", trees.beside).stdout


def test_no_other_folder_is_opened(trees, tmp_path):
    """Not even one that has taken the place of a deleted worktree, whose record git still has."""
    folder = tmp_path / "gone"
    trees.main.git("worktree", "add", "--quiet", "--detach", str(folder))
    assert not trees.server.call("list_files", repo=str(folder)).is_error
    shutil.rmtree(folder)
    Upstream(folder).commit({"private.py": "x = 1\n"})
    assert trees.server.call("list_files", repo=str(folder)).is_error
    assert not trees.server.call("list_files", repo=str(trees.idle)).is_error


def test_a_subfolder_that_the_host_names_stands_for_its_checkout_unless_that_ignores_it(trees):
    result = trees.cache.cli("impact", env={"CLAUDE_PROJECT_DIR": str(trees.beside / "lib")})
    assert (result.returncode, "use.py" in result.stdout) == (1, True)
    (trees.idle / "scratch").mkdir()
    (trees.idle / "scratch/notes.py").write_text("x = 1\n")
    result = trees.cache.cli("files", env={"CLAUDE_PROJECT_DIR": str(trees.idle / "scratch")})
    assert ("notes.py" in result.stdout, "use.py" in result.stdout) == (True, False)
