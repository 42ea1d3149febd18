"""The oldest git that is supported, and the newest."""

import os
import subprocess
from pathlib import Path

import pytest
from support.programs import need
from support.remotes import HttpRemote

from acdc_mcp.sources.git.program import OLDEST_GIT


def first_on_path(folder):
    return {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}


@pytest.mark.parametrize("program", ["git-oldest", "git-newest"])
def test_clones_pulls_versions_history_and_workspaces_work_and_no_hook_runs(program, upstream, cache, home, tmp_path):
    git = Path(need(program)).resolve()
    version = subprocess.run([git, "--version"], capture_output=True, text=True).stdout.split()[2]
    numbers = tuple(map(int, version.split(".")[:2]))
    assert numbers == OLDEST_GIT if program == "git-oldest" else numbers >= (2, 54)
    upstream.git("config", "uploadpack.allowFilter", "true")
    upstream.commit({"a.py": "def first(): ...\n"})
    upstream.git("tag", "v1.0.0")
    events = "".join(f"event = {each}\n" for each in ("reference-transaction", "post-checkout", "post-index-change"))
    env = first_on_path(git.parent) | {"GIT_CONFIG_GLOBAL": str(tmp_path / "hooks")}
    (tmp_path / "hooks").write_text(f'[hook "spy"]\n{events}command = touch {tmp_path}/run\n')
    with HttpRemote(upstream.path.parent) as remote:
        remote.login = "ana:hunter22"
        url = remote.url(upstream, remote.login)
        for options in ([], ["--amend"]):
            cache.sync(url, env=env)
            upstream.commit({"a.py": f"def second(): ...  # {options}\n"}, *options)
        cache.sync(url, env=env)
        for arguments, expected in (
            (["search", "amend"], "def second"),
            (["search", "first", "--repo=repo@1.0.0"], "def first"),
            (["compare", "1.0.0"], "removed: first"),
            (["history", "--text=first"], "removed from a.py"),
            (["history", "--symbol=second", f"--workspace={upstream.path}", "--repo=workspace"], "added to a.py"),
        ):
            result = cache.cli(*arguments, urls=[url], env=env)
            assert expected in result.stdout, result.stderr
    assert not (tmp_path / "run").exists()


def test_an_older_git_gets_a_clear_error(upstream, cli, tmp_path):
    (tmp_path / "git").write_text("#!/bin/sh\necho git version 2.25.1\n")
    (tmp_path / "git").chmod(0o755)
    assert "git 2.25 is too old: acdc-mcp needs 2.31" in cli("sync", upstream, env=first_on_path(tmp_path)).stdout
