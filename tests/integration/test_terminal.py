"""The commands, in a pipe and on a terminal."""

import json
import os
import subprocess
from contextlib import suppress

import pytest
from support import Cache, Upstream
from support.cache import COMMAND

from acdc_mcp import __version__
from acdc_mcp.settings import OPTIONS


@pytest.fixture(scope="module")
def upstream(tmp_path_factory):
    upstream = Upstream(tmp_path_factory.mktemp("terminal") / "repo")
    upstream.commit({"a.py": "def rotate():\n\treturn '[bold]\x1b[2J'\n", "b.bin": b"\0", "é.md": "café"})
    return upstream


@pytest.fixture(scope="module")
def cache(upstream):
    cache = Cache(upstream.path.with_name("cache"))
    assert cache.cli("search", "rotate", upstream).stdout.startswith("1 file matches")  # which syncs first
    return cache


def on_a_terminal(cache, *arguments, **variables):
    reader, terminal = pytest.importorskip("pty").openpty()
    env = {name: value for name, value in os.environ.items() if "COLOR" not in name}
    env |= cache.variables() | {"TERM": "xterm", **variables}
    shown = b""
    with subprocess.Popen([COMMAND, *arguments], stdout=terminal, stderr=terminal, env=env):
        os.close(terminal)
        with suppress(OSError), open(reader, "rb", buffering=0) as screen:
            while chunk := screen.read(4096):
                shown += chunk
    return shown.decode()


def test_search_uses_the_cache_without_urls_and_prints_plain_text_in_a_pipe(cli, upstream):
    result = cli("search", "rotate")
    assert (
        result.stdout
        == f"1 file matches.\n\n## {upstream.name}: a.py\n1: def rotate():\n2- \treturn '[bold]\\x1b[2J'\n"
    )
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize(("arguments", "status"), [(["absent"], 1), (["(", "--mode=regex"], 2), (["x", "--fast"], 2)])
def test_search_exits_like_grep(cli, arguments, status):
    result = cli("search", *arguments)
    assert (result.returncode, len(result.stderr.splitlines())) == (status, status - 1)


def test_search_as_json_and_explained(cli, upstream):
    found = json.loads(cli("search", "rotate", "--json", "--explain", "--context-lines=0").stdout)
    assert found["hits"][0].pop("signals")["definition"] > 0
    lines = [{"number": 1, "text": "def rotate():", "match": True}]
    hit = {"repo": upstream.name, "path": "a.py", "utf8": True, "lines": lines, "more_from": None}
    assert found == {"total": 1, "offset": 0, "next_offset": None, "notes": [], "hits": [hit]}


def test_status(cli, upstream):
    (row,) = json.loads(cli("status", "--json").stdout)["repositories"]
    assert all(row.pop(key) for key in ("clone_bytes", "index_bytes", "last_check"))
    place = {"name": upstream.name, "branch": "main", "commit": upstream.git("rev-parse", "HEAD")}
    assert row.pop("kind") == "repository"
    assert row == {**place, "state": "ready", "files_indexed": 2, "files_skipped": 1, "error": "", "cure": ""}
    assert cli("status").stdout.splitlines()[1].split()[:3] == [upstream.name, "ready", "main"]


def test_a_terminal_gets_colours_unless_no_color_is_set(cache):
    assert "\x1b[31m\x1b[1mrotate\x1b[0m" in on_a_terminal(cache, "search", "rotate")
    plain = on_a_terminal(cache, "search", "rotate", "--explain", NO_COLOR="1")
    assert "\x1b" not in plain
    assert "+ definition 1.60" in plain


def test_a_terminal_gets_paths_that_can_be_clicked(upstream, cache, monkeypatch):
    (upstream.path / "sub").mkdir()
    monkeypatch.chdir(upstream.path / "sub")
    assert "../a.py:2" in on_a_terminal(cache, "search", "bold", NO_COLOR="1").splitlines()
    assert "../a.py:2" in on_a_terminal(cache, "read", "../a.py", "--start-line=2").splitlines()


def test_sync_draws_bars_on_a_terminal(upstream, tmp_path):
    shown = on_a_terminal(Cache(tmp_path), "sync", f"--git-repos-urls={upstream.url}")
    assert "━" in shown
    assert "indexed 2 files" in shown
    assert '"event"' not in shown


def test_help_names_each_variable_with_an_example(cli):
    text = cli("--help").stdout
    assert all(f"{option.variable}={option.example}" in text for option in OPTIONS)
    assert "--http" not in cli("search", "--help").stdout
    assert cli("--version").stdout == f"acdc-mcp {__version__}\n"


def test_a_bad_setting_exits_2_with_one_line(cli):
    result = cli("--git-repos-auto-update", "false", "--git-repos-update-interval=30")
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr == (
        'acdc-mcp: --git-repos-update-interval: "30" is not a duration with a unit. '
        "Example: --git-repos-update-interval=1h30m\n"
    )


def test_without_urls_the_server_starts_and_says_how_to_set_them(tmp_path):
    with Cache(tmp_path) as cache:
        server = cache.serve()
        assert "ACDC_MCP_GIT_REPOS_URLS" in server.search("x").text
        assert "ACDC_MCP_GIT_REPOS_URLS" in server.call("list_repos").text


def test_an_ascii_locale_changes_nothing(cli):
    result = cli("search", "café", "--path=é.md", env={"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"})
    assert result.stdout.endswith(": é.md\n1: café\n")


def test_a_search_of_skipped_files_says_so(cli):
    assert "is skipped" in cli("search", "anything", "--extension=bin").stdout
