"""Both promises, held against the released code itself, which is taken from this repository's history."""

import io
import json
import re
import shutil
import subprocess
import sys
import tarfile

import pytest
from support import eventually

RELEASE = "6fa0b8a"
FILES = {"auth.py": "class Session:\n    def rotate_token(self):\n        pass\n", "logo.png": b"\0"}


@pytest.fixture(scope="module")
def released(pytestconfig, tmp_path_factory):
    """Variables under which the installed command runs the released code."""
    archive = subprocess.run(["git", "archive", RELEASE, "src"], cwd=pytestconfig.rootpath, capture_output=True)
    if archive.returncode:
        pytest.skip(f"this checkout's history lacks {RELEASE}")
    folder = tmp_path_factory.mktemp("release")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    env = {"PYTHONPATH": str(folder / "src")}
    subprocess.run([sys.executable, "-c", "import acdc_mcp.server.answers"], env=env, check=True)
    return env


def test_every_released_tool_argument_is_still_offered(released, serve):
    old, new = (server.request("tools/list")["tools"] for server in [serve(env=released), serve()])
    schemas = {tool["name"]: tool["inputSchema"] for tool in new}
    for tool in old:
        schema = schemas[tool["name"]]
        assert set(schema["required"]) <= set(tool["inputSchema"]["required"])
        for name, before in tool["inputSchema"]["properties"].items():
            now = schema["properties"][name]
            assert set(before.pop("enum", [])) <= set(now.get("enum", []))
            del before["description"]
            assert {key: value for key, value in before.items() if value}.items() <= now.items()
            assert all(before.get(key) or not now.get(key) for key in ("default", "minimum"))  # false or 0 is left out


@pytest.mark.parametrize("command", [[], ["sync"], ["search"], ["status"], ["prune"]])
def test_every_released_flag_and_variable_is_still_offered(released, cli, command):
    helps = cli(*command, "--help", env=released).stdout, cli(*command, "--help").stdout, cli("--help").stdout
    old, own, shared = (set(re.findall(r"--[a-z][-a-z]+|ACDC_MCP_\w+", text)) for text in helps)
    assert len(old) > 18
    assert old <= own | shared
    unlisted = [f"{flag}=1" for flag in old - own if flag.startswith("--")]
    assert cli(*command, *unlisted, "--help").returncode == 0


def holds(new, old):
    """Whether the new JSON has all that the old one has."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def test_a_released_cache_answers_alike_with_the_remote_gone(released, upstream, cache):
    upstream.commit(FILES)
    cache.sync(upstream, env=released)
    shutil.rmtree(upstream.path)
    flags = ["--repo=repo", "--extension=py", "--path=*.py", "--mode=regex", "--case-sensitive", "--limit=5"]
    for command in (["search", "rotate_.*", *flags, "--offset=0", "--context-lines=2"], ["status"]):
        old, new = (json.loads(cache.cli(*command, "--json", env=env).stdout) for env in (released, {}))
        assert old.get("hits") or old["repositories"]
        assert holds(new, old), (new, old)


def test_an_outdated_index_is_built_again_without_the_remote_and_serves_meanwhile(released, upstream, cache):
    upstream.commit(FILES)
    cache.sync(upstream, env=released)
    shutil.rmtree(upstream.path)
    old_segments = set(cache.index_of(upstream).glob("*.flat"))
    with cache.locked():
        server = cache.serve(upstream, auto_update="false")
        assert server.search("rotate token").paths == ["auth.py"]
    eventually(lambda: server.search("rotate token").paths != ["auth.py"] or server.logs("index updated"))
    assert old_segments.isdisjoint(cache.index_of(upstream).glob("*.flat"))
    assert server.search("rotate token").paths == ["auth.py"]
    assert "auth.py" in cache.cli("search", "rotate token", env=released).stdout
