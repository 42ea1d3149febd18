"""One server over HTTP: who gets in, what each token sees, and what it may take."""

import random
import re
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import anyio
import httpx2
import psutil
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from support import Cache, Upstream, eventually
from support.processes import alive
from support.remotes import HttpRemote
from support.team import TeamServer

WORDS = ["ledger", "ledgers", "Till", "open_till", "close_till", "secretive", "payroll", "payrol", "refund"]


def text(chance, words):
    first, second, third = (chance.choice(words) for _ in range(3))
    return f"from base import {second}\n\n\nclass {first}({second}):\n    def {third}(self):\n        {second}()\n"


@pytest.fixture(scope="module")
def upstreams(tmp_path_factory):
    folder, chance, made = tmp_path_factory.mktemp("team"), random.Random(1), []
    for name, words in (("shop/api", WORDS[:5]), ("shop/web", WORDS[:4]), ("hr/api", WORDS), ("shop-hr", WORDS[4:])):
        made.append(upstream := Upstream(folder / name))
        needs = {"shop/api": "payroll", "shop/web": "api==1.0.0", "hr/api": "refund"}.get(name, "api>=1")
        provided = {"hr/api": "payroll"}.get(name, name.rpartition("/")[2])
        upstream.commit({"pyproject.toml": f'[project]\nname = "{provided}"\ndependencies = ["{needs}"]\n'})
        upstream.commit({"base.py": "class ledger:\n    def refund(self): ...\n"} if name.endswith("api") else {})
        for version in range(2):
            upstream.commit({f"{chance.choice(words)}.py": text(chance, words) for _ in range(5)})
            upstream.git("tag", f"v{len(made)}.{version}.0")
    return made


@pytest.fixture(scope="module")
def team(upstreams, tmp_path_factory):
    cache = Cache(tmp_path_factory.mktemp("cache"))
    cache.sync(*upstreams)
    with TeamServer(cache, *upstreams, flags=["--http-hosts=127.0.0.1,code.example.com"]) as team:
        yield team


def test_the_official_client_is_served_and_each_call_is_logged(team):
    async def ask():
        http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {team.everything}"})
        async with Client(streamable_http_client(f"{team.url}/mcp", http_client=http)) as client:
            return await client.call_tool("search_code", {"query": "ledger"})

    assert "## " in anyio.run(ask).content[0].text
    record = eventually(lambda: team.logs("call"))[-1]
    assert (record["token"], record["tool"], record["duration_ms"] > 0) == ("all", "search_code", True)
    assert httpx2.get(f"{team.url}/healthz").status_code == 200


def test_every_call_needs_a_token_and_a_known_host_and_origin(team):
    token = team.new_token("ana")
    assert token not in team.tokens.read_text()
    assert team.tokens.stat().st_mode & 0o077 == 0
    assert [team.post(each).status_code for each in ("", token[:-1], token)] == [401, 401, 200]
    stored_hash = re.findall(r"sha256:(\w+)", team.tokens.read_text())[-1]
    assert team.post(stored_hash).status_code == 401
    for headers, status in (
        ({"Host": "code.example.com", "Origin": "https://code.example.com"}, 200),
        ({"Host": "other.example.com"}, 421),
        ({"Origin": "https://other.example.com"}, 403),
    ):
        assert team.post(token, "list_repos", headers).status_code == status
    assert team.post(token, "search_code", None, query="x" * 300_000).status_code == 413
    kept = [line for line in team.tokens.read_text().splitlines() if not line.startswith("ana ")]
    team.tokens.write_bytes("\r\n".join(kept).encode("utf-8-sig"))
    assert [team.post(each).status_code for each in (token, team.everything)] == [401, 200]


def test_a_tokens_replies_are_those_of_a_server_with_only_its_repositories(team, upstreams, cache):
    token, chance = team.new_token("shop", "*/shop/*"), random.Random(2)
    assert team.call(team.everything, "search_code", query="ledger", repo="hr/api@3.0.0").hits
    alone = cache.serve(*upstreams[:2])
    eventually(lambda: alone.call("list_repos").text.count(": ready") == 2)
    repos = ["", "", "", "api", "hr", "shop", "!web", "=" + upstreams[2].name, "api@1.0.0", "api@3.0.0", "hr/api@3.0.0"]
    for _ in range(180):
        word, repo = chance.choice([*WORDS, "payrolls", "secretiv"]), chance.choice(repos)
        tool, arguments = chance.choice(
            [
                ("search_code", {"query": word, "mode": chance.choice(["ranked", "literal", "regex"])}),
                ("search_code", {"query": f"{word}~ NOT {chance.choice(WORDS)}", "mode": "boolean"}),
                ("find_symbol", {"name": word, "show": chance.choice(["all", "callers", "implementations"])}),
                ("search_code", {"query": word, "output": "repos"}),
                ("search_code", {"query": 'File "/v/site-packages/payroll/base.py", line 4, in refund'}),
                ("list_repos", {"depends_on": chance.choice(["api", "payroll", "refund", "shop-hr", "hr/api"])}),
                ("find_symbol", {"name": "base", "at": f"{word}.py:1"}),
                ("find_symbol", {"name": chance.choice(["base", "payroll"]), "show": "references"}),
                ("find_impact", {"upgrade": chance.choice(["api@v1.1.0", "payroll@v3.1.0", "hr/api@v3.0.0"])}),
                ("read_file", {"path": chance.choice([f"{word}.py", "/v/site-packages/base.py"])}),
                ("list_files", {"path": chance.choice(["", "*.py", f"{word}.py"])}),
                ("list_repos", {"versions": chance.random() < 0.5}),
                ("compare_versions", {"symbol": word}),
                ("search_history", {"text": word}),
            ]
        )
        replies = (team.call(token, tool, repo=repo, **arguments), alone.call(tool, repo=repo, **arguments))
        seen, expected = (re.sub(r"last good check \S+", "", each.text) for each in replies)
        assert seen == expected


def test_one_tokens_flood_is_refused_quickly_and_another_is_answered(upstream, cache):
    upstream.commit({"a.py": "marker = 1\n"})
    with HttpRemote(upstream.path.parent) as remote, TeamServer(cache, remote.url(upstream)) as team:
        other = team.new_token("other")
        eventually(lambda: team.call(other, "search_code", query="marker").hits)
        remote.answers.clear()
        with ThreadPoolExecutor(40) as pool:
            flood = [pool.submit(team.post, team.everything, "list_repos", None, versions=True) for _ in range(40)]
            eventually(lambda: sum(each.done() for each in flood) >= 8)
            assert team.call(other, "search_code", query="marker").hits
            remote.answers.set()
        assert sorted(each.result().status_code for each in flood) == [200] * 32 + [429] * 8


def test_sigterm_lets_a_running_call_finish_and_ends_every_worker(upstream, cache):
    upstream.commit({"a.py": "marker = 1\n"})
    with HttpRemote(upstream.path.parent) as remote:
        cache.sync(remote.url(upstream))
        with TeamServer(cache, remote.url(upstream), flags=["--http-workers=2"]) as team, ThreadPoolExecutor() as pool:
            eventually(lambda: len({each["pid"] for each in team.logs("started")}) == 2 and team.logs("synced"))
            family = psutil.Process(team.process.pid).children(recursive=True)
            remote.answers.clear()
            call = pool.submit(team.call, team.everything, "list_repos", versions=True)
            assert remote.keeps_waiting.wait(30)
            team.process.send_signal(signal.SIGTERM)
            with pytest.raises(TimeoutError):
                call.result(1)
            remote.answers.set()
            assert "main: branch" in call.result().text
            assert team.process.wait(30) == 0
            eventually(lambda: not alive(family))


def test_unsafe_settings_are_refused(cli, cache, tmp_path):
    tokens = tmp_path / "tokens"
    assert "needs --http-tokens" in cli(http="127.0.0.1:0").stderr
    assert "cannot be read" in cli(http="127.0.0.1:0", http_tokens=tokens).stderr
    assert cli("token", "ana", http_tokens=tokens).returncode == 0
    assert "has a token already" in cli("token", "ana", http_tokens=tokens).stderr
    assert (
        "cannot be used with --workspace" in cli(http="127.0.0.1:0", http_tokens=tokens, workspace=cache.folder).stderr
    )
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "cannot listen" in cli(http=f"127.0.0.1:{taken.getsockname()[1]}", http_tokens=tokens).stderr
