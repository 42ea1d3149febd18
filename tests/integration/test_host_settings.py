"""The blocks that `host-settings` prints."""

import json
import os
import re
import shlex
import tomllib

import pytest
from support import Server
from support.cache import COMMAND

from acdc_mcp.terminal.host_settings import HOSTS
from acdc_mcp.terminal.instructions import FOR_AGENTS
from acdc_mcp.tools import INSTRUCTIONS


def server_in(host, text):
    (servers,) = (tomllib if host == "codex" else json).loads(text).values()
    return servers["acdc"]


@pytest.mark.parametrize("host", HOSTS)
def test_a_block_holds_no_token_and_no_unset_variable(host, cli):
    env = {
        "HTTPS_PROXY": "",
        "GOPRIVATE": "",
        "SSH_AUTH_SOCK": "/run/agent",
        "GH_TOKEN": "hunter2a",
        "GOPROXY": "https://go.example.com",
        "PIP_INDEX_URL": "https://py.example.com/hunter2d0123456789/simple",
        "UV_INDEX_OURS_PASSWORD": "hunter2e",
        "https_proxy": "http://a:hunter2b@p",
    }
    result = cli(
        "host-settings", host, urls=["https://ana:hunter2c@git.example.com/a/b", "https://github.com/a/*"], env=env
    )
    assert "hunter2" not in result.stdout + result.stderr
    assert "HTTPS_PROXY" not in result.stdout
    assert "SSH_AUTH_SOCK" in result.stdout
    assert "GOPROXY" in result.stdout
    for variable in ("PIP_INDEX_URL", "UV_INDEX_OURS_PASSWORD"):
        assert variable in (result.stderr if host == "claude-desktop" else result.stdout)
    assert ("GOPRIVATE" in result.stdout) == (host in ("codex", "gemini-cli"))
    server = server_in(host, result.stdout)
    variables = server["environment" if host == "opencode" else "env"]
    assert variables["ACDC_MCP_GIT_REPOS_URLS"].startswith("https://git.example.com/a/b,")
    for_first_turn = {"claude-code": {"alwaysLoad"}, "codex": {"required", "omit_tools_from"}}.get(host, set())
    assert set(server) - {"type", "command", "args", "env", "environment", "env_vars"} == for_first_turn


def test_the_hooks_block_has_the_settings_as_flags_and_no_token(cli, cache, upstream, monkeypatch):
    monkeypatch.chdir(upstream.path)
    result = cli("host-settings", "codex", "--hooks", workspace=".", urls=["https://ana:hunter2@example.com/a b/c"])
    assert shlex.split(json.loads(result.stdout)["hooks"]["Stop"][0]["hooks"][0]["command"]) == [
        *(COMMAND, "hook", "codex", "--standard-libraries=false", "--git-repos-urls=https://example.com/a b/c"),
        *(f"--git-repos-cache-dir={cache.clones}", f"--git-repos-index-dir={cache.indexes}"),
    ]
    assert "opencode has no hooks" in cli("host-settings", "opencode", "--hooks").stderr


def test_the_instructions_fit_what_hosts_show():
    first_line = INSTRUCTIONS.splitlines()[0]
    assert len(first_line) <= 240
    assert re.findall(r"call (\w+)", first_line) == ["find_impact", "find_symbol", "search_code"]
    assert len(FOR_AGENTS.encode()) < 1500


def test_a_block_starts_a_server_from_any_folder(upstream, cli, tmp_path, monkeypatch):
    upstream.commit({"a.py": "marker = 1\n"})
    monkeypatch.chdir(upstream.path)
    block = server_in("", cli("host-settings", "Claude Desktop", workspace=".").stdout)
    env = {name: os.environ[name] for name in ("PATH", "HOME")} | block["env"]
    server = Server([block["command"], *block["args"]], tmp_path / "log", env=env, cwd="/")
    assert server.search("marker").hits == [("workspace/repo", "a.py")]
    server.close()
    assert "claude-code" in cli("host-settings", "emacs").stderr
