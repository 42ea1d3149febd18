"""The installed command, driven by the official MCP clients."""

import json
import os
import subprocess
from pathlib import Path

import anyio
import pytest
from mcp import Client, StdioServerParameters
from support.cache import COMMAND
from support.remotes import HttpRemote
from support.waiting import PATIENCE

pytestmark = pytest.mark.anyio
TYPESCRIPT = Path(__file__).parents[1] / "typescript"
PROTOCOLS = pytest.mark.parametrize(("mode", "is_stateless"), [("legacy", False), ("auto", True)])
CALLS = {
    "search_code": ({"query": "rotate token"}, "1: def rotate_token():"),
    "find_symbol": ({"name": "rotate_token"}, "def rotate_token():"),
    "find_impact": ({"symbol": "rotate_token"}, "auth.py"),
    "read_file": ({"path": "auth.py"}, "2:     pass"),
    "list_files": ({}, "auth.py"),
    "list_repos": ({}, "1 file indexed"),
    "compare_versions": ({"repo": "repo", "base": "v1"}, "rotate_token"),
    "search_history": ({"repo": "repo", "text": "rotate_token"}, "added to auth.py"),
}


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def remote(upstream):
    upstream.commit({"auth.py": ""})
    upstream.git("tag", "v1")
    upstream.commit({"auth.py": "def rotate_token():\n    pass\n"})
    with HttpRemote(upstream.path.parent) as remote:
        yield remote


@pytest.fixture
def connect(cache, upstream, remote):
    env = os.environ | cache.variables(remote.url(upstream))
    return lambda *flags, mode="auto": Client(
        StdioServerParameters(command=COMMAND, args=list(flags), env=env), mode=mode
    )


async def text_of(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    (block,) = result.content
    assert not result.is_error, block.text
    assert result.structured_content is None
    return block.text


async def test_first_search_then_a_new_commit_then_a_second_instance(connect, upstream, remote, cache):
    async with connect("--git-repos-update-interval=1s") as first:
        assert "/repo: auth.py" in await text_of(first, "search_code", query="rotate token")

        upstream.commit({"billing.py": "def send_invoice(): ..."})
        with anyio.fail_after(PATIENCE):
            while ": billing.py" not in await text_of(first, "search_code", query="send invoice"):
                await anyio.sleep(0.1)

        remote.answers.clear()  # the first instance stays in its next sync, with the lock
        assert await anyio.to_thread.run_sync(remote.keeps_waiting.wait, PATIENCE)
        async with connect() as second:
            assert ": billing.py" in await text_of(second, "search_code", query="send invoice")
            assert cache.lock.exists()


@PROTOCOLS
async def test_every_tool_is_listed_and_answers(connect, mode, is_stateless):
    async with connect(mode=mode) as client:
        assert (client.protocol_version == "2026-07-28") is is_stateless
        tools = (await client.list_tools()).tools
        assert {tool.name for tool in tools} == set(CALLS)
        assert all(tool.annotations.read_only_hint and tool.output_schema is None for tool in tools)
        for name, (arguments, expected) in CALLS.items():
            assert expected in await text_of(client, name, **arguments)
        assert (await client.call_tool("search_code", {"query": "x", "limit": "many"})).is_error


@PROTOCOLS
@pytest.mark.skipif(not (TYPESCRIPT / "node_modules").exists(), reason="tox installs the client where there is npm")
def test_the_typescript_client_lists_and_calls_every_tool(cache, upstream, remote, mode, is_stateless):
    calls = json.dumps({name: arguments for name, (arguments, _) in CALLS.items()})
    env = os.environ | cache.variables(remote.url(upstream))
    output = subprocess.check_output(
        ["node", TYPESCRIPT / "client.js", COMMAND, mode, calls], env=env, timeout=PATIENCE
    )
    seen = json.loads(output)
    assert (seen["version"] == "2026-07-28") is is_stateless
    assert {tool["name"] for tool in seen["tools"]} == set(CALLS)
    for name, (_, expected) in CALLS.items():
        (block,) = seen["results"][name]["content"]
        assert expected in block["text"]
        assert not seen["results"][name].get("isError")
