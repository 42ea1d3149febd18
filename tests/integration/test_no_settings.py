"""With no settings, the server and the commands search the checkout that they are started in."""

import json
import os
import re
import shlex
import socket
import subprocess
import tomllib

import pytest
from support import Cache, Server, Upstream
from support.cache import COMMAND


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    shop = Upstream(tmp_path_factory.mktemp("no-settings") / "shop")
    shop.commit({"src/app.py": "class Session:\n    def send(self):\n        return 'marker'\n", "app.py": "top = 1\n"})
    shop.commit({"src/use.py": "from src.app import Session\n\nSession().send()\n"})
    return shop


@pytest.fixture(scope="module")
def cache(shop):
    other = Upstream(shop.path.with_name("other"))
    other.commit({"b.py": "marker = 'cached'\n"})
    with Cache(shop.path.with_name("cache")) as cache:
        cache.sync(other)
        yield cache


def paths(result):
    return [hit["path"] for hit in json.loads(result.stdout)["hits"]]


def test_a_command_takes_the_checkout_and_the_cache_only_by_name(shop, cli, monkeypatch):
    monkeypatch.chdir(shop.path / "src")
    assert paths(cli("search", "marker", "--json")) == ["src/app.py"]
    assert paths(cli("search", "marker", "--json", "--repo=other")) == ["b.py"]
    assert sorted(paths(cli("search", "marker", "--json", "--repo=other,workspace/"))) == ["b.py", "src/app.py"]
    result = cli("search", "cached", "--mode=literal")
    assert result.returncode == 1
    assert "Note: Searched this checkout, workspace/shop, and its packages." in result.stdout


@pytest.mark.parametrize(
    ("typed", "meant"), [("use.py", "src/use.py"), ("./app.py", "src/app.py"), ("app.py", "app.py")]
)
def test_a_path_may_start_at_the_current_folder(shop, cli, monkeypatch, typed, meant):
    monkeypatch.chdir(shop.path / "src")
    assert json.loads(cli("read", typed, "--json").stdout)["path"] == meant


def test_a_checkout_that_holds_the_home_folder_is_never_taken(shop, cli, monkeypatch):
    monkeypatch.chdir(shop.path / "src")
    result = cli("search", "Session", env={"HOME": str(shop.path / "src"), "CLAUDE_PROJECT_DIR": str(shop.path)})
    assert result.returncode == 1
    assert re.search(r"Searched the cache, which holds \S+/other\.", result.stdout)


def test_a_server_takes_the_folder_that_its_host_names(shop, serve):
    server = serve(env={"CLAUDE_PROJECT_DIR": str(shop.path)}, popen={"cwd": shop.path.with_name("other")})
    assert server.search("marker").hits == [("workspace/shop", "src/app.py")]
    assert len(json.dumps(server.request("tools/list"))) < 10_000
    with pytest.raises(AssertionError, match=r"-32602.*There is no tool"):
        server.call("grep")


def test_a_regex_with_no_mode_is_pointed_out(shop, serve):
    server = serve(workspace=shop.path)
    patterns = ["send|marker", r"def send\(", r"class\s+Session", "def.*send", "^class"]
    others = ["send", "int | None", r"C:\src\app.py", "import java.util.*;", "Session.send()"]
    assert [each for each in patterns + others if "looks like a regex" in server.search(each).text] == patterns


def test_a_global_block_serves_whichever_project_is_open(shop, cli, monkeypatch, tmp_path):
    monkeypatch.chdir(shop.path.with_name("other"))
    result = cli("host-settings", "codex", workspace=".")
    block = tomllib.loads(result.stdout)["mcp_servers"]["acdc"]
    assert {"GOPATH", "CARGO_HOME", "VIRTUAL_ENV"} < set(block["env_vars"])
    variables = [word for pair in block["env"].items() for word in ("--env", "=".join(pair))]
    assert shlex.split(result.stderr.splitlines()[1]) == ["codex", "mcp", "add", "acdc", *variables, "--", COMMAND]
    env = {name: os.environ[name] for name in ("PATH", "HOME")} | block["env"]
    server = Server([COMMAND], tmp_path / "log", env=env, cwd=shop.path / "src")
    assert server.search("marker").hits == [("workspace/shop", "src/app.py")]
    server.close()


def test_each_command_in_the_instructions_finds_something(shop, cache, monkeypatch):
    monkeypatch.chdir(shop.path)
    shop.git("checkout", "-qb", "feature")
    shop.commit({"expiry.py": "def expire_sessions():\n    pass\n"})
    commands = re.findall(r"`acdc-mcp (.+?)`", subprocess.check_output([COMMAND, "instructions"], text=True))
    assert len(commands) > 5
    assert {each: cache.cli(*shlex.split(each)).returncode for each in commands} == dict.fromkeys(commands, 0)


def test_a_command_names_the_packages_that_it_left_and_the_next_gets_further(upstream, cli, monkeypatch):
    upstream.commit({"package.json": "{}", ".gitignore": "node_modules", "a.js": "marker()\n"})
    (package := upstream.path / "node_modules/pad").mkdir(parents=True)
    (package / "package.json").write_text('{"name": "pad", "version": "1.0.0"}')
    (package / "index.js").write_text("function marker() {}\n")
    monkeypatch.chdir(upstream.path)
    first, second = (cli("search", "marker", "--mode=literal").stdout for _ in range(2))
    assert ("were not searched: pkg:npm/pad@1.0.0" in first) != ("pkg:npm/pad@1.0.0 (1)" in first)
    assert "pkg:npm/pad@1.0.0 (1)" in second


def test_doctor_only_warns_of_packages_that_are_not_installed(upstream, cli, monkeypatch):
    upstream.commit({"package.json": '{"dependencies": {"left-pad": "1.0.0"}}'})
    monkeypatch.chdir(upstream.path)
    result = cli("doctor")
    assert result.returncode == 0
    assert [line.split()[0] for line in result.stdout.splitlines()] == ["ok", "ok", "ok", "ok", "warning"]
    assert "npm install" in result.stdout


def test_doctor_names_each_cause_and_no_secret(shop, cli, tmp_path):
    (tmp_path / "file").touch()
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        urls = [shop, f"{shop.url}#gone", f"http://ana:hunter2hunter2@127.0.0.1:{deaf.getsockname()[1]}/a/b"]
        result = cli("doctor", urls=urls, index_dir=tmp_path / "file/indexes")
    levels = [line.split()[0] for line in result.stdout.splitlines() if line[0] != " "]
    assert (result.returncode, levels) == (1, ["ok", "ok", "error", "ok", "error", "error"])
    assert "The nearest are: " in result.stdout
    assert "Check the network" in result.stdout
    assert "hunter2" not in result.stdout + result.stderr
    result = cli("doctor", env={"PATH": ""}, workspace=tmp_path / "gone")
    assert (result.returncode, result.stdout.count("error ")) == (1, 2)
