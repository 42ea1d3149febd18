"""The blocks that `host-settings` prints."""

import json
import os
import tomllib

import pytest
from support import Server

from acdc_mcp.terminal.host_settings import HOSTS


def server_in(host, text):
    (servers,) = (tomllib if host == "codex" else json).loads(text).values()
    return servers["acdc"]


@pytest.mark.parametrize("host", HOSTS)
def test_a_block_holds_no_token_and_no_unset_variable(host, cli):
    env = {
        "HTTPS_PROXY": "",
        "SSH_AUTH_SOCK": "/run/agent",
        "GH_TOKEN": "hunter2a",
        "https_proxy": "http://a:hunter2b@p",
    }
    result = cli(
        "host-settings", host, urls=["https://ana:hunter2c@git.example.com/a/b", "https://github.com/a/*"], env=env
    )
    assert "hunter2" not in result.stdout + result.stderr
    assert "HTTPS_PROXY" not in result.stdout
    assert "SSH_AUTH_SOCK" in result.stdout
    assert server_in(host, result.stdout)["env"]["ACDC_MCP_GIT_REPOS_URLS"].startswith("https://git.example.com/a/b,")


def test_a_block_starts_a_server_from_any_folder(upstream, cli, tmp_path, monkeypatch):
    upstream.commit({"a.py": "marker = 1\n"})
    monkeypatch.chdir(upstream.path)
    block = server_in("", cli("host-settings", "Claude Desktop", workspace=".").stdout)
    env = {name: os.environ[name] for name in ("PATH", "HOME")} | block["env"]
    server = Server([block["command"], *block["args"]], tmp_path / "log", env=env, cwd="/")
    assert server.search("marker").hits == [("workspace/repo", "a.py")]
    server.close()
    assert "claude-code" in cli("host-settings", "emacs").stderr
