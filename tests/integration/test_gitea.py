"""A private organisation of several pages, on a real Gitea."""

import json

import pytest
from support.forges import running_gitea
from support.waiting import eventually

NAMES = ["api", "billing", "svc-mail", "svc-pay"]


@pytest.fixture(scope="module")
def gitea():
    with running_gitea() as gitea:
        gitea.call("POST", "/orgs", username="acme", visibility="private")
        for name in (*NAMES, "old"):
            gitea.create("acme", name)
        gitea.create("acme", "blank", auto_init=False)
        gitea.call("PATCH", "/repos/acme/old", archived=True)
        gitea.call("POST", "/repos/acme/api/forks", organization="acme", name="api-fork")
        assert "next" in gitea.call("GET", "/users/acme/repos?limit=50").links
        yield gitea


def short_names(reply):
    return sorted(repo.rpartition("/")[2] for repo, _ in reply.hits)


def test_a_server_follows_the_organisation_and_shows_its_token_nowhere(gitea, cache):
    entry = f"gitea+http://{gitea.host}/acme/*"
    server = cache.serve(entry, env={"GITEA_TOKEN": gitea.token}, update_interval="2s", log_level="debug")
    eventually(lambda: short_names(server.search("needle")) == NAMES, every=0.5)
    listing = server.call("list_repos").text
    assert "Left out: 1 archived, 1 empty, 1 fork. --git-repos-include=forks,archived" in listing
    try:
        gitea.create("acme", "fresh")
        gitea.call("PATCH", "/repos/acme/billing", name="invoices")
        gitea.call("PATCH", "/repos/acme/svc-mail", archived=True)
        gitea.call("DELETE", "/repos/acme/svc-pay")
        eventually(lambda: short_names(server.search("needle")) == ["api", "fresh", "invoices"], every=0.5)
    finally:
        server.close()
    assert gitea.token not in listing + server.stderr
    files = [path for path in cache.folder.rglob("*") if path.is_file()]
    assert not [path for path in files if gitea.token.encode() in path.read_bytes() + bytes(path)]


def test_a_first_search_lists_first_with_the_token_of_a_credential_helper(gitea, cache, home):
    (home / ".git-credentials").write_text(f"http://ada:{gitea.token}@{gitea.host.replace(':', '%3a')}\n")
    (home / ".gitconfig").write_text("[credential]\nhelper = store\n")
    urls = [f"gitea+http://{gitea.host}/acme/api*"]
    result = cache.cli("search", "needle", urls=urls, include="forks")
    assert result.returncode == 0, result.stderr
    assert f"{gitea.host}/acme/api-fork" in result.stdout
    report = json.dumps(json.loads(cache.cli("status", "--json", urls=urls).stdout))
    assert f"{gitea.host}/acme/api" in report
    assert "api-fork" not in report


def test_sync_takes_a_token_in_the_entry_and_a_page_as_pasted(gitea, cache):
    gitea.call("POST", "/repos/acme/api/branches", new_branch_name="release/1.0")
    site = f"http://{gitea.token}@{gitea.host}/acme"
    synced = cache.sync(f"gitea+{site}/api*", f"{site}/api/src/branch/release/1.0/README.md?display=source#L2")
    assert sorted(synced) == [f"{gitea.host}/acme/api", f"{gitea.host}/acme/api@release/1.0"]


@pytest.mark.parametrize(("login", "cure"), [("", "Set GITEA_TOKEN"), ("ada:mistaken@", "Check the token")])
def test_a_refusal_comes_with_its_cure(gitea, cache, login, cure):
    result = cache.cli("sync", urls=[f"gitea+http://{login}{gitea.host}/acme/*"])
    assert result.returncode == 1
    assert cure in result.stdout + result.stderr
    assert "mistaken" not in result.stdout + result.stderr
