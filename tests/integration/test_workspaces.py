"""A workspace is searched as it is on disk, and is only ever read."""

import os
import random
import shutil
from contextlib import ExitStack

import pytest
from support import Upstream
from support.library import ask, new_call, running_library
from support.text import noise

from acdc_mcp.errors import UsageError
from acdc_mcp.settings import load_settings


@pytest.fixture
def project(new_upstream):
    project = new_upstream("app")
    project.commit({".gitignore": ".env\nbuild/\n", "auth.py": "def rotate_token():\n    return 'marker'\n"})
    return project


@pytest.fixture
def open_workspace(cache):
    with ExitStack() as stack:

        def start(*folders):
            flags = {
                "workspace": ",".join(map(str, folders)),
                "max_reply_size": "1MB",
                "workspace_dependencies": "false",
            }
            return stack.enter_context(running_library(load_settings(flags, cache.variables())))

        yield start


def holding(library, text="marker"):
    reply = ask(library, "search_code", patience=60, query=text, mode="literal", limit=100, context_lines=0)
    assert "Note" not in reply
    return {line.partition(": ")[2] for line in reply.splitlines() if line.startswith("## ")}


def write(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)


def test_every_tool_sees_an_edit_at_once_whoever_holds_the_lock(project, cache):
    with cache.locked():
        server = cache.serve(workspace=project.path)
        assert server.search("rotate token").hits == [("workspace/app", "auth.py")]
        write(project.path, {"new/billing.py": "def charge_card():\n    pass\n", ".env": "charge_card=secret"})
        (project.path / "auth.py").unlink()
        assert server.search("charge_card", mode="literal").paths == ["new/billing.py"]
        assert server.call("find_symbol", name="charge_card").paths == ["new/billing.py"]
        assert "as it is on disk" in server.call("read_file", path="new/billing.py").text
        assert "auth.py" not in server.call("list_files").text
        assert server.call("read_file", path=".env").is_error
        assert "workspace/app: ready; main, as it is on disk; 2 files" in server.call("list_repos").text


def test_a_workspace_hides_its_origin_unless_that_is_named(project, cache, tmp_path):
    project.git("clone", "--quiet", project.url, str(tmp_path / "app"))
    server = cache.serve(project, workspace=tmp_path / "app")
    assert server.search("marker", repo=project.name).hits == [(project.name, "auth.py")]
    for repo in ("", "app"):
        assert server.search("marker", repo=repo).hits == [("workspace/app", "auth.py")]


def test_a_plain_folder_obeys_gitignore_and_leaves_out_hidden_files_and_installs(open_workspace, tmp_path):
    hidden = ["a.log", ".env", ".idea/x", "node_modules/x/i.js", "env/pyvenv.cfg", "env/bin/x", "sub/own.tmp"]
    write(tmp_path / "plain", dict.fromkeys([*hidden, "main.py", "sub/b.py"], "marker"))
    write(tmp_path / "plain", {".gitignore": "*.log\r\n", "sub/.gitignore": "\ufeff*.tmp"})
    library = open_workspace(tmp_path / "plain")
    assert holding(library) == {"main.py", "sub/b.py"}
    Upstream(tmp_path / "plain/inner").commit({"c.py": "marker"})
    assert holding(library) == {"main.py", "sub/b.py", "inner/c.py"}


def test_a_folder_inside_a_repository_follows_its_rules(project, open_workspace):
    write(project.path, {"svc/a.py": "marker", "svc/.env": "marker", "build/out/b.py": "marker"})
    assert holding(open_workspace(project.path / "svc")) == {"a.py"}
    assert holding(open_workspace(project.path / "build/out")) == {"b.py"}


def test_nothing_is_run_written_or_followed_out(project, open_workspace, tmp_path):
    project.commit({".gitattributes": "* filter=trap diff=trap", "lib/key": "inside"})
    write(tmp_path / "outside", {"key": "marker"})
    for key in ("core.fsmonitor", "filter.trap.clean", "diff.trap.textconv", "core.pager"):
        project.git("config", key, f"touch {tmp_path}/ran; cat")
    project.git("config", "core.worktree", str(tmp_path / "outside"))
    shutil.rmtree(project.path / "lib")
    (project.path / "lib").symlink_to(tmp_path / "outside")
    (project.path / "key").symlink_to(tmp_path / "outside/key")
    (project.path / ".gitattributes").touch()
    os.mkfifo(project.path / "pipe")

    def stamps():
        return {path: path.lstat().st_mtime_ns for path in project.path.rglob("*")}

    before, library = stamps(), open_workspace(project.path)
    assert holding(library) == {"auth.py"}
    for path in ("key", "lib/key"):
        with pytest.raises(UsageError):
            ask(library, "read_file", path=path)
    assert stamps() == before
    assert not (tmp_path / "ran").exists()


def test_a_second_worktree_indexes_nothing_again(project, open_workspace, cache, tmp_path):
    project.commit({f"{number}.txt": noise(300_000, number) for number in range(8)})
    assert holding(open_workspace(project.path)) == {"auth.py"}
    segments = set(cache.indexes.rglob("*.flat"))
    project.git("worktree", "add", "--quiet", str(tmp_path / "other/app"))
    write(tmp_path / "other/app", {"only_here.py": "marker"})
    library = open_workspace(project.path, tmp_path / "other/app")
    assert holding(library) == {"auth.py", "only_here.py"}
    assert {str(name) for name in new_call(library).catalog().entries} == {
        "workspace/upstreams/app",
        "workspace/other/app",
    }
    assert set(cache.indexes.rglob("*.flat")) == segments != set()


@pytest.mark.parametrize("folder", ["/", "~", "${workspaceFolder}", "$PWD", "%CD%", "/no/such/folder"])
def test_a_folder_that_is_no_project_is_refused_with_the_cure(folder):
    with pytest.raises(UsageError, match="full path of one project"):
        load_settings({"workspace": folder}, {})


class Worker:
    """Does to a checkout what people do."""

    PATHS = ("a.py", "b.py", "c", "c/d.py", "c/e/f.py", "sp ace.md", "é.py", ".env", "build/x.py")

    def __init__(self, project, seed):
        self.random, self.project = random.Random(seed), project

    def step(self):
        self.random.choice([self.write] * 4 + [self.rename, self.delete, self.commit, self.reset, self.ignore])()

    def _cleared(self):
        path = self.project.path / self.random.choice(self.PATHS)
        if (self.project.path / "c") in path.parents and (self.project.path / "c").is_file():
            (self.project.path / "c").unlink()
        shutil.rmtree(path, ignore_errors=True)
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def write(self):
        """Both words have one length, so that only the time tells such an edit."""
        self._cleared().write_text(
            self.random.choice(["marker", "absent"]) + self.random.choice(["", "", "\n" * 400_000])
        )

    def rename(self):
        target = self._cleared()
        if sources := [path for name in self.PATHS if (path := self.project.path / name).is_file()]:
            self.random.choice(sources).replace(target)

    def delete(self):
        self._cleared().unlink(missing_ok=True)

    def commit(self):
        self.project.git("add", "--all")
        self.project.git("commit", "--quiet", "--allow-empty", "--message=Change")

    def reset(self):
        self.project.git("reset", "--quiet", "--hard", self.random.choice(self.project.git("rev-list", "HEAD").split()))

    def ignore(self):
        (self.project.path / ".gitignore").write_text(f".env\n{self.random.choice(['build/', 'b.py', 'c'])}\n")

    def scan(self):
        listed = self.project.git("ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")
        files = {name: path for name in listed if (path := self.project.path / name).is_file()}
        return {name for name, path in files.items() if "marker" in path.read_text()}


@pytest.mark.parametrize("seed", range(int(os.environ.get("FUZZ_TIMES", 1))))
def test_after_any_change_exact_search_equals_a_plain_scan(project, cache, seed):
    worker = Worker(project, seed)
    settings = load_settings({"workspace": str(project.path)}, cache.variables())
    for _ in range(5):
        with running_library(settings) as library:
            for _ in range(40):
                worker.step()
                assert holding(library) == worker.scan()
        worker.step()
    assert list(cache.indexes.rglob("*.flat"))
