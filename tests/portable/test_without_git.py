"""What can run on any system, and under Wine: it needs neither git nor the MCP library."""

import os
import stat
import subprocess
import sys
import time

import anyio
import pytest

from acdc_mcp import system
from acdc_mcp.budget import Budget
from acdc_mcp.index.corpus import Corpus
from acdc_mcp.index.watcher import IndexWatcher
from acdc_mcp.names import Name
from acdc_mcp.search.ranked.searcher import search_ranked
from acdc_mcp.search.results import Page
from acdc_mcp.search.scope import select
from acdc_mcp.sources.failures import StalledError
from acdc_mcp.sources.git.urls import parse_remote
from acdc_mcp.sources.local_files import Folder
from acdc_mcp.sources.scratch import discard
from acdc_mcp.sync.indexing import IndexRequest, update_index
from acdc_mcp.sync.locking.lock import try_lock
from acdc_mcp.sync.status import STATUS_FILE, Status, read_status, write_status
from acdc_mcp.workers import pool

LIMIT = 1 << 19
HOLD_THE_LOCK = """
import pathlib, sys
from acdc_mcp.sync.locking.lock import try_lock
with try_lock(pathlib.Path(sys.argv[1])) as is_held:
    print(is_held, flush=True)
    sys.stdin.read()
"""


def index(files, folder, revision):
    for name, text in files.items():
        (folder / "source").mkdir(exist_ok=True)
        (folder / "source" / name).write_bytes(text.encode())
    (folder / "index").mkdir(exist_ok=True)
    request = IndexRequest(Folder((folder / "source").resolve(), revision, list(files)), folder / "index", LIMIT)

    async def run():
        async with pool.WorkerPool() as workers:
            await update_index(workers, request, lambda *progress: None)

    anyio.run(run)


def paths_for(snapshot, query):
    scope = select(Corpus({Name("a"): snapshot}, LIMIT), [Name("a")])
    return [hit.path for hit in search_ranked(scope, query, Page(), Budget()).hits]


def test_workers_index_and_publish_while_a_reader_has_the_old_index_mapped(tmp_path):
    index({"a.py": "def rotate_token(): ...\r\n"}, tmp_path, "1")
    watcher = IndexWatcher(tmp_path / "index")
    old = watcher.look()
    index({"é.py": "def rotate_keys(): ...\n"}, tmp_path, "2")
    assert (paths_for(old, "rotating"), paths_for(watcher.look(), "rotating")) == (["a.py"], ["é.py"])


def test_a_worker_that_never_answers_is_ended(monkeypatch):
    monkeypatch.setattr(pool, "_LEAST_PATIENCE", 3)

    async def run():
        async with pool.WorkerPool(3) as workers:
            await workers.call("time:sleep", 600)

    with pytest.raises(StalledError):
        anyio.run(run)


def test_the_lock_keeps_others_out_until_its_holder_is_killed(tmp_path):
    pipe = subprocess.PIPE
    with subprocess.Popen([sys.executable, "-c", HOLD_THE_LOCK, tmp_path], stdin=pipe, stdout=pipe) as holder:
        assert holder.stdout.readline().strip() == b"True"
        with try_lock(tmp_path) as is_held:
            assert not is_held
        holder.kill()
    for _ in range(50):  # on Windows, a launcher's child ends a moment after it
        with try_lock(tmp_path) as is_held:
            if is_held:
                break
        time.sleep(0.1)
    assert is_held


def test_a_held_file_is_seen_and_read_only_files_are_deleted(tmp_path):
    (folder := tmp_path / "clone").mkdir()
    descriptor = system.hold(folder / "used")
    assert system.is_held(folder / "used")
    os.close(descriptor)
    assert not system.is_held(folder / "used")
    (folder / "used").chmod(stat.S_IREAD)
    discard(folder)
    assert os.listdir(tmp_path) == []


def test_a_status_is_replaced_while_a_reader_has_it_open(tmp_path):
    write_status(tmp_path, Status(branch="old"))

    async def run():
        async with anyio.create_task_group() as tasks:
            with (tmp_path / STATUS_FILE).open():
                tasks.start_soon(anyio.to_thread.run_sync, write_status, tmp_path, Status(branch="new"))
                await anyio.sleep(0.2)

    anyio.run(run)
    assert read_status(tmp_path).branch == "new"


def test_a_folders_own_spelling_is_a_local_path(tmp_path):
    for spelling in (str(tmp_path), tmp_path.as_posix(), tmp_path.as_uri()):
        assert parse_remote(spelling).local_path == tmp_path


def test_the_command_line_runs_no_git_from_the_current_folder_and_expands_no_glob(tmp_path):
    for name in ("git.exe", "git", "a.py"):
        (tmp_path / name).write_text("not a program")
    folders = [f"--git-repos-cache-dir={tmp_path / 'clones'}", f"--git-repos-index-dir={tmp_path / 'indexes'}"]

    def run(*arguments):
        command, env = [sys.executable, "-m", "acdc_mcp", *folders, *arguments], os.environ | {"PATH": "."}
        result = subprocess.run(
            command, cwd=tmp_path, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )
        return result.stdout + result.stderr

    assert "git is not on PATH" in run("sync", f"--git-repos-urls={tmp_path}")
    assert '"*.py"' in run("prune", "--older-than", "*.py")
    assert "Freed" in run("prune", "--older-than=0")
