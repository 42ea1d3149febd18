"""A workspace is searched as it is on disk, and is only ever read."""

import json
import os
import shutil
import subprocess
import time
from contextlib import ExitStack

import pytest
from support import Upstream, eventually, messy_checkouts
from support.library import ask, new_call, running_library
from support.messy_checkouts import WORD, MessyCheckout
from support.text import noise

from acdc_mcp.errors import UsageError
from acdc_mcp.library.collections import workspaces
from acdc_mcp.settings import load_settings
from acdc_mcp.sources import local_files
from acdc_mcp.sources.workspace import head_start
from acdc_mcp.sources.workspace.checkout import Checkout
from acdc_mcp.system.stamps import is_too_young, stamp_all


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
    assert "Note" not in reply or "## " not in reply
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


KEY = "-----BEGIN OPENSSH PRIVATE KEY-----\n" + "marker" * 12 + "\n-----END OPENSSH PRIVATE KEY-----\n"
SECRETS = {
    **dict.fromkeys(["id_rsa", "keys/id_ed25519.bak", "server.pem", "TLS.KEY", "prod.env", "a.env.local"], "marker"),
    "deploy": KEY,
    "account.json": json.dumps({"private_key": KEY}),
}
NO_SECRETS = {
    **dict.fromkeys(["env.py", "app.env.ts", "example.env", "id_rsa.pub", "id_rsa_test.go", "keys.py"], "marker"),
    "parse.py": 'HEADER = "-----BEGIN RSA PRIVATE KEY-----"  # marker',
}


def in_cache(cache, text):
    return [file.name for file in cache.folder.rglob("*") if file.is_file() and text.encode() in file.read_bytes()]


def test_an_untracked_key_or_env_file_is_listed_as_skipped_and_never_read(open_workspace, cache, tmp_path):
    write(tmp_path / "plain", SECRETS | NO_SECRETS)
    library = open_workspace(tmp_path / "plain")
    assert holding(library) == set(NO_SECRETS)
    assert ask(library, "list_files", path="**").count("(skipped: a key or env file") == len(SECRETS)
    for path in SECRETS:
        with pytest.raises(UsageError, match="a key or env file"):
            ask(library, "read_file", path=path)
    assert f"never searched: {len(SECRETS)} files here" in ask(library, "search_code", query="OPENSSH", mode="literal")
    assert in_cache(cache, "HEADER")
    assert not in_cache(cache, "markermarker")


def test_a_secret_is_searched_just_while_git_tracks_it(upstream, open_workspace):
    write(upstream.path, {".env": "marker", ".env.production": "marker", ".env.example": "marker", "deploy": KEY})
    library = open_workspace(upstream.path)
    assert holding(library) == {".env.example"}
    upstream.git("add", ".env", "deploy")
    assert holding(library) == {".env.example", ".env", "deploy"}
    upstream.git("rm", "--cached", ".env", "deploy")
    assert holding(library) == {".env.example"}


def test_a_key_over_the_size_limit_cannot_be_read_from_disk(cache, tmp_path):
    write(tmp_path / "plain", {"deploy": KEY + "#" * 2000})
    result = cache.cli("read", "deploy", workspace=tmp_path / "plain", max_file_size="1KB")
    assert (result.returncode, "marker" in result.stdout) == (2, False)


def test_an_ignore_rule_holds_however_its_folder_is_reached(upstream, open_workspace):
    upstream.commit({".gitignore": "secrets.json\nscratch/\n/scratch/app/local.ini\n"})
    write(upstream.path, {".git/info/exclude": "*.mine\n"})
    ignored = ["svc/secrets.json", "scratch/app/deep/secrets.json", "scratch/app/local.ini", "scratch/app/a.mine"]
    write(upstream.path, dict.fromkeys([*ignored, "scratch/app/b.py"], "marker"))
    library = open_workspace(upstream.path / "svc")
    assert holding(library) == set()
    write(upstream.path, {"svc/main.py": "marker"})
    assert holding(library) == {"main.py"}
    assert holding(open_workspace(upstream.path / "scratch/app")) == {"b.py"}


def test_a_linked_package_withholds_the_same_and_its_text_goes_with_its_files(project, new_upstream, cache):
    mono = new_upstream("mono")
    manifest = '{"name": "lib", "version": "1.0.0"}'
    mono.commit({".gitignore": "secrets.json\n", "lib/package.json": manifest, "lib/test.pem": "marker"})
    write(mono.path / "lib", {**SECRETS, "secrets.json": "marker", "draft.js": "marker fleeting"})
    project.commit({"package.json": '{"dependencies": {"lib": "file:../mono/lib"}}', ".gitignore": "node_modules"})
    (project.path / "node_modules").mkdir()
    (project.path / "node_modules/lib").symlink_to(mono.path / "lib")
    found = cache.cli("search", "marker", "--mode=literal", "--repo=pkg:npm", "--json", workspace=project.path)
    assert {hit["path"] for hit in json.loads(found.stdout)["hits"]} == {"test.pem", "draft.js"}
    assert in_cache(cache, "fleeting")
    (mono.path / "lib/draft.js").unlink()
    cache.cli("prune")
    assert not in_cache(cache, "fleeting")


def test_text_is_gone_from_the_disk_after_its_file(project, cache):
    project.commit({"bulk.txt": noise(300_000)})
    write(project.path, {"a.txt": "ignored later", "b.txt": "deleted later", "c.txt": "overwritten later"})
    cache.sync(workspace=project.path)
    assert in_cache(cache, "ignored later")
    write(project.path, {".gitignore": "a.txt", "c.txt": "harmless"})
    cache.sync(workspace=project.path)
    assert not in_cache(cache, "ignored later") + in_cache(cache, "overwritten later")
    (project.path / "b.txt").unlink()
    assert cache.cli("prune").returncode == 0
    assert not in_cache(cache, "deleted later")
    assert in_cache(cache, "rotate_token")
    shutil.rmtree(project.path)
    cache.cli("prune")
    assert not in_cache(cache, "rotate_token")


def test_an_idle_server_removes_such_text_too(project, open_workspace, cache, monkeypatch):
    monkeypatch.setattr(workspaces, "_FIRST_PURGE_SECONDS", 0.5)
    monkeypatch.setattr(workspaces, "_PURGE_EVERY", 0.5)
    write(project.path, {"b.txt": "marker deleted later"})
    library = open_workspace(project.path)
    assert holding(library) == {"auth.py", "b.txt"}
    (project.path / "b.txt").unlink()
    eventually(lambda: not in_cache(cache, "deleted later"))
    assert holding(library) == {"auth.py"}


def test_a_new_process_reads_only_what_has_changed(project, open_workspace, monkeypatch):
    project.commit({"same.py": "marker", "edited.py": "marker"})
    eventually(lambda: not is_too_young((project.path / "edited.py").stat(), time.time_ns() - 20_000_000))
    assert holding(open_workspace(project.path)) == {"auth.py", "same.py", "edited.py"}
    before = (project.path / "edited.py").stat()
    write(project.path, {"edited.py": "absent"})
    os.utime(project.path / "edited.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    read, read_document = set(), local_files.read_document
    monkeypatch.setattr(local_files, "read_document", lambda path, data: read.add(path) or read_document(path, data))
    assert holding(open_workspace(project.path)) == {"auth.py", "same.py"}
    assert read == {"edited.py"}


def test_a_zero_names_what_is_not_on_disk_or_is_a_clone_of_its_own(tmp_path, open_workspace):
    project = MessyCheckout(tmp_path / "app", 0)
    project.commit(
        {".gitignore": "billing/\nrepos/\nnode_modules/\n", "svc/a.py": "", "far/away/b.py": "", "far/c": ""}
    )
    for name in ("billing", "repos/one", "node_modules/x"):
        Upstream(project.path / name).commit({"d.py": "nowhere"})
    project.git("submodule", "deinit", "--quiet", "--force", "lib")
    project.git("sparse-checkout", "set", "--no-cone", "/*", "!/far")
    reply = ask(open_workspace(project.path), "search_code", patience=60, query="nowhere", mode="literal")
    assert "Not checked out, and not searched: far/ (2 files)" in reply
    assert "not checked out, and were not searched: lib." in reply
    assert f"billing, repos/one. To search one, add it to --workspace, as in {project.path}/billing." in reply


def git_grep(project):
    """Git skips a tracked file that is ignored when it is asked for untracked ones, so it is asked twice."""
    found = set()
    for inside in project.repositories():
        for option in ("--no-untracked", "--untracked"):
            command = ["git", "grep", "-lzI", option, WORD]
            listing = subprocess.run(command, cwd=project.path / inside, capture_output=True, text=True).stdout
            found |= {inside + name for name in listing.split("\0") if name and name not in messy_checkouts.SECRETS}
    return found


@pytest.mark.parametrize("seed", range(int(os.environ.get("FUZZ_TIMES", 1))))
def test_after_any_change_a_literal_search_equals_git_grep(tmp_path, cache, seed):
    project = MessyCheckout(tmp_path / "app", seed)
    settings = load_settings({"workspace": str(project.path), "workspace_dependencies": "false"}, cache.variables())
    for number in range(5):
        write(project.path, {"bulk.txt": noise(100_000 * number, number)})  # so that each start saves the index
        with running_library(settings) as library:
            for _ in range(25):
                done = project.step()
                assert holding(library, WORD) == git_grep(project), done
        project.step()
    assert list(cache.indexes.rglob("*.flat"))


def test_stamps_taken_ahead_by_another_process_are_the_same_unless_the_files_differ(project, monkeypatch):
    monkeypatch.setattr(head_start, "_LARGE_INDEX_BYTES", 0)
    project.commit({"é.py": "", "gone.py": "", "link": project.path / "auth.py"})
    (project.path / "gone.py").unlink()
    paths = Checkout.around(project.path).list_tracked()
    head_start.begin([project.path])
    assert head_start.take(project.path, paths) == stamp_all(os.fsencode(project.path) + b"/" + each for each in paths)
    head_start.begin([project.path])
    assert head_start.take(project.path, paths[::-1]) is None
