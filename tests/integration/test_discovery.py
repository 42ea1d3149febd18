"""Entries with `*`, listed in this process from stand-ins on loopback and from local folders."""

import base64
import shutil
import ssl
import subprocess
import time
from dataclasses import replace

import anyio
import pytest
from support import Upstream
from support.forges import StandIn
from support.programs import need
from support.remotes import HttpRemote, silent_remote

from acdc_mcp.access import Principal
from acdc_mcp.library.catalog import Library
from acdc_mcp.settings import load_settings
from acdc_mcp.sources.forges import dialects, url_entries
from acdc_mcp.sync.repository_list import RepositoryList
from acdc_mcp.workers.background import Background

TOKEN = "t0ken-of-some-twenty-letters"


@pytest.fixture
def forge():
    with StandIn() as forge:
        forge.authorization = f"Bearer {TOKEN}"
        forge.add("acme/a", "acme/b", "acme/c", "acme/d", "acme/e")
        forge.entry = f"github+http://{forge.host}/acme/*"
        yield forge


@pytest.fixture
def configure(tmp_path):
    def configure(*urls, **flags):
        folders = {"cache_dir": str(tmp_path / "clones"), "index_dir": str(tmp_path / "indexes")}
        return RepositoryList.configured(load_settings({"urls": ",".join(urls), **folders, **flags}, {}))

    return configure


@pytest.fixture
def listed(configure):
    return lambda *urls, **flags: refreshed(configure(*urls, **flags))


def refreshed(repositories):
    anyio.run(repositories.refresh)
    return repositories


def names(repositories):
    return " ".join(sorted(each.remote.name.short for each in repositories.current))


def run_until(condition, *lists):
    async def run():
        async with anyio.create_task_group() as tasks:
            for each in lists:
                tasks.start_soon(each.keep_fresh)
            with anyio.fail_after(30):
                while not condition():
                    await anyio.sleep(0.02)
            tasks.cancel_scope.cancel()

    anyio.run(run)


@pytest.mark.parametrize(
    ("prefix", "variable", "user"),
    [("github", "GH_ENTERPRISE_TOKEN", "x-access-token"), ("gitlab", "GITLAB_TOKEN", "oauth2")],
)
def test_pages_tokens_forks_and_archives(forge, listed, monkeypatch, prefix, variable, user):
    for mark in ("private", "fork", "archived"):
        forge.add(f"acme/{mark}", marks=mark)
    entry = f"{prefix}+http://{forge.host}/acme/*"
    monkeypatch.setenv(variable, f"${{{variable}}}")
    public = listed(entry)
    assert (names(public), public.notes) == ("a b c d e", ())
    assert f"Only public repositories are listed, since no token was found. Set {variable}" in public.remarks[0]
    assert "Left out: 1 archived, 1 fork. --git-repos-include=forks,archived" in public.remarks[0]
    monkeypatch.setenv(variable, f' "{TOKEN}"\n')
    every = listed(entry, include="forks,archived")
    assert (names(every), every.remarks) == ("a archived b c d e fork private", ())
    first = every.current[0].remote
    assert (first.url, first.username, first.password) == (f"http://{forge.host}/acme/a.git", user, TOKEN)
    assert first.pushed_at == 1704067200


@pytest.mark.parametrize("prefix", ["github", "gitlab"])
def test_a_users_private_repositories(forge, listed, prefix):
    forge.users.add("bo")
    forge.add("ada/open", "bo/other")
    forge.add("ada/secret", marks="private")
    repositories = listed(f"{prefix}+http://{TOKEN}@{forge.host}/ada/*")
    assert (names(repositories), repositories.notes) == ("open secret", ())


def test_subgroups_patterns_and_exclusions(forge, listed):
    forge.add("acme/team/svc-a", "acme/team/deep/svc-b", "acme/svc-c", "acme/svc-old")
    site = f"gitlab+http://{forge.host}"
    assert names(listed(f"{site}/acme/team/*")) == "svc-a svc-b"
    assert names(listed(f"{site}/acme/SVC-*.git")) == "svc-c svc-old"
    left = listed(f"{site}/acme/*svc-*", "!*/team/*", f"!http://{forge.host}/acme/*-old.git", "!svc-c")
    assert names(left) == "svc-c"
    assert "!svc-c leaves out 0 repositories. It must match a whole name" in left.remarks[-1]
    assert listed(f"{site}/acme/z*").notes[0].startswith(f"{forge.host}/acme/z* gives no repository. Only public")


def test_a_listed_repository_is_not_found_again_in_another_case(forge, listed):
    repositories = listed(forge.entry, f"http://me:password@{forge.host}/Acme/A")
    assert names(repositories) == "A b c d e"


@pytest.mark.parametrize(
    ("email", "header", "user"),
    [
        ("", f"Bearer {TOKEN}", "x-token-auth"),
        (
            "a@b.invalid",
            "Basic " + base64.b64encode(f"a@b.invalid:{TOKEN}".encode()).decode(),
            "x-bitbucket-api-token-auth",
        ),
    ],
)
def test_bitbucket(forge, listed, monkeypatch, email, header, user):
    on_loopback = replace(dialects.BITBUCKET, host=forge.host, api=f"http://{forge.host}/2.0")
    monkeypatch.setattr(url_entries, "DIALECTS", [on_loopback])
    monkeypatch.setenv("BITBUCKET_TOKEN", TOKEN)
    monkeypatch.setenv("BITBUCKET_EMAIL", email)
    forge.authorization = header
    forge.add("acme/fork", marks="fork")
    forge.add("acme/private", marks="private")
    repositories = listed(f"http://{forge.host}/acme/*")
    assert names(repositories) == "a b c d e private"
    assert (repositories.current[0].remote.username, repositories.current[0].remote.size) == (user, 3072)


def test_nothing_goes_to_another_host(forge, listed, monkeypatch):
    monkeypatch.setenv("GH_ENTERPRISE_TOKEN", TOKEN)
    with StandIn() as other:
        forge.link_host = other.host
        repositories = listed(forge.entry)
        assert (names(repositories), repositories.notes) == ("a b c d e", ())
        forge.intercept = lambda page: (302, {"Location": f"http://{other.host}/api/v3/orgs/acme/repos"}, b"")
        assert "redirects to" in refreshed(repositories).notes[0]
        assert other.requests == []
        forge.requests.clear()
        listed(forge.entry, f"github+http://{other.host}/acme/*")  # the variable could be for either
        assert {login for _, login in forge.requests + other.requests} == {None}


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "GIT_SSL_CAINFO"])
def test_the_certificate_variables_are_honoured(listed, monkeypatch, tmp_path, variable):
    request = "req -x509 -newkey rsa:2048 -nodes -keyout key -out crt -subj /CN=t -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([need("openssl"), *request.split()], cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "crt", tmp_path / "key")
    forge = StandIn()
    forge.socket = context.wrap_socket(forge.socket, server_side=True)
    forge.add("acme/a")
    with forge:
        entry = f"github+https://{forge.host}/acme/*"
        assert "Point SSL_CERT_FILE" in listed(entry).notes[0]
        monkeypatch.setenv(variable, str(tmp_path / "crt"))
        assert names(listed(entry)) == "a"


def test_the_proxy_variables_are_honoured(forge, listed, monkeypatch):
    with StandIn() as proxy:
        proxy.add("acme/proxied")
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("http_proxy", f"http://{proxy.host}")
        assert names(listed(forge.entry)) == "proxied"
    monkeypatch.setenv("http_proxy", "ftp://me:hunter22@127.0.0.1:1")
    (note,) = listed(forge.entry).notes
    assert "a proxy variable is unusable" in note
    assert "hunter22" not in note


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        ((500, {}, b"oops"), "answered 500"),
        ((404, {}, {"message": f"no \x1b {TOKEN}"}), 'answered 404 "no \\x1b ***" for page 2'),
        ((200, {}, b"<html>Sign in</html>"), "not a list of repositories"),
        ((200, {}, b"[" * 100_000), "not a list of repositories"),
        ((200, {"Content-Length": "999"}, b"[]"), "cannot reach"),
        ((200, {"Link": '<?page=2>; rel="next"'}, []), "in a circle"),
        ((302, {"Location": "?page=2"}, b""), "without end"),
        ((200, {}, [{"full_name": name} for name in ("acme/../x", "/etc", "evil/x", "acme/a@b", 1)]), "5 repositories"),
    ],
)
def test_a_partial_listing_adds_but_removes_nothing(forge, listed, reply, words):
    repositories = listed(forge.entry.replace("//", f"//{TOKEN}@"))
    kept = repositories.current[-1]
    del forge.repositories["acme/a"]
    forge.add("acme/a2")
    forge.intercept = lambda page: reply if page == 2 else None
    assert names(refreshed(repositories)) == "a a2 b c d e"
    (note,) = repositories.notes
    assert words in note
    forge.intercept = lambda page: None
    assert (names(refreshed(repositories)), repositories.notes) == ("a2 b c d e", ())
    assert kept in repositories.current


def test_single_sign_on_of_other_organisations_does_not_fail_a_listing(forge, listed):
    forge.intercept = lambda page: (
        200,
        {"X-GitHub-SSO": "partial-results; organizations=1"},
        [{"full_name": "acme/a"}],
    )
    repositories = listed(forge.entry)
    assert (names(repositories), repositories.notes) == ("a", ())


def test_a_token_hears_only_that_a_listing_within_its_reach_failed(forge, listed, tmp_path):
    forge.intercept = lambda page: (500, {}, b"")
    library = Library(load_settings({"index_dir": str(tmp_path / "indexes")}, {}), listed(forge.entry), Background())
    told = {glob: library.current(Principal("ana", (glob,))).notes for glob in (f"{forge.host}/acme/a", "other/*")}
    note = "Listing a forge failed, so repositories may be missing. The server's log has the cause."
    assert told == {f"{forge.host}/acme/a": [note], "other/*": []}


def test_a_deletion_between_two_pages_loses_no_other_repository(forge, listed):
    repositories = listed(forge.entry)

    def delete_the_first(page):
        if page == 2:
            forge.repositories.pop("acme/a", None)

    forge.intercept = delete_the_first
    assert names(refreshed(repositories)) == "a b c d e"
    forge.intercept = lambda page: None
    assert names(refreshed(repositories)) == "b c d e"


@pytest.mark.parametrize(
    ("status", "headers"),
    [(429, {"Retry-After": "600"}), (403, {"x-ratelimit-remaining": "0", "x-ratelimit-reset": "9999999999"})],
)
def test_a_rate_limit_binds_every_instance(forge, listed, status, headers):
    repositories = listed(forge.entry)
    forge.intercept = lambda page: (status, headers, {})
    forge.requests.clear()
    for each in (refreshed(repositories), refreshed(repositories), listed(forge.entry)):
        assert names(each) == "a b c d e"
        assert "rate limit is reached. It is tried again after" in each.notes[0]
    assert len(forge.requests) == 1


def test_the_listing_resumes_when_the_rate_limit_ends(forge, configure):
    times = []
    forge.intercept = lambda page: times.append(time.time()) or (len(times) == 1 and (429, {"Retry-After": "1"}, {}))
    repositories = configure(forge.entry)
    run_until(lambda: repositories.current, repositories)
    assert times[1] - times[0] >= 1
    assert repositories.notes == ()


def test_instances_list_once_between_them_unless_their_credentials_differ(forge, configure):
    forge.add("acme/private", marks="private")
    lists = [configure(forge.entry), configure(forge.entry), configure(forge.entry.replace("//", f"//{TOKEN}@"))]
    assert lists[0].pending == f"Listing {forge.host}/acme/*"
    run_until(lambda: not any(each.pending for each in lists), *lists)
    assert list(map(names, lists)) == ["a b c d e", "a b c d e", "a b c d e private"]
    assert len(forge.requests) == 3 + 3
    forge.add("acme/new")
    lists[0].ask_again()
    run_until(lambda: "new" in names(lists[1]), *lists)
    assert len(forge.requests) == 3 + 3 + 3


def test_a_silent_forge_holds_up_no_other_entry(forge, configure):
    with silent_remote() as host:
        entries = (f"gitea+http://{host}/acme/*", forge.entry)
        repositories = configure(*entries)
        run_until(lambda: repositories.current, repositories)
        assert repositories.pending == f"Listing {host}/acme/*"
        assert "made no progress for 1s" in refreshed(configure(*entries, timeout="1s")).notes[0]
        assert configure(*entries).pending == ""  # the next command does not wait for it again


def test_offline_the_last_list_serves_and_a_damaged_one_is_made_again(forge, configure, listed, tmp_path):
    with StandIn() as brief:
        brief.add("acme/kept")
        entry = f"github+http://{brief.host}/acme/*"
        listed(entry)
    offline = configure(entry)
    assert (names(offline), offline.pending, offline.notes) == ("kept", "", ())
    assert names(refreshed(offline)) == "kept"
    assert "cannot reach 127.0.0.1" in offline.notes[0]
    for damage in (b"", b"[]", b'{"found": [[1]]}'):
        listed(forge.entry)
        for path in tmp_path.glob("indexes/.lists/*.json"):
            path.write_bytes(damage)
        assert configure(forge.entry).pending


def test_a_helpers_new_token_keeps_the_list_while_the_forge_is_down(forge, listed, home):
    def give(token):
        (home / ".gitconfig").write_text(f'[credential]\nhelper = "!echo username=ada; echo password={token}; :"\n')

    forge.add("acme/private", marks="private")
    give(TOKEN)
    first = listed(forge.entry)
    assert (names(first), first.current[0].remote.password) == ("a b c d e private", "")
    give("another-token")
    second = listed(forge.entry)
    assert names(second) == "a b c d e private"
    assert "Check the token from git's credential helper" in second.notes[0]


def test_a_local_folder(configure, listed, home):
    app = Upstream(home / "src/app")
    app.commit({"a": "a"})
    app.git("clone", "--quiet", "--bare", ".", "../app.git")
    app.git("worktree", "add", "--quiet", "../c#")
    Upstream(home / "src/plain/nested")
    repositories = configure("~/src/*")
    assert (names(repositories), repositories.pending) == ("app app.git c#", "")
    assert names(configure("~/src/app*", "!~/src/app")) == "app.git"
    shutil.rmtree(home / "src/c#")
    assert names(refreshed(repositories)) == "app app.git"
    (home / "src").rename(home / "away")
    unplugged = listed("~/src/*")
    assert names(unplugged) == "app app.git"
    assert "cannot read the folder" in unplugged.notes[0]


def test_the_remote_explains_a_pasted_page(configure, listed, new_upstream):
    till, odd = new_upstream("till"), new_upstream("odd/tree/main")
    for each in (till, odd):
        each.commit({"a": "a"})
    till.git("branch", "release/1.0")
    with HttpRemote(till.path.parent) as remote:
        site = remote.url(till).removesuffix("/till")
        pages = {
            "till/tree/main": "till@main",
            "till/-/tree/release/1.0?ref_type=heads": "till@release/1.0",
            "till/blob/release/1.0/src/a.py#L3": "till@release/1.0",
            "till/-/blob/main/src/a.py": "till@main",
            "till/pull/7/files": "till",
            "odd/tree/main": "odd/tree/main",
        }
        for page, name in pages.items():
            assert [each.name for each in listed(f"{site}/{page}").current] == [f"{site[7:]}/{name}"]
    assert [each.remote.ref for each in configure(f"{site}/till/tree/main").current] == ["main"]
    assert "is not searched" in listed(f"{site}/till/tree/other").notes[0]
