"""Entries and forges' replies, as values. Nothing here opens a connection."""

import json
import re
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.fuzz import seeded

from acdc_mcp.printable import printable
from acdc_mcp.settings import load_settings
from acdc_mcp.sources.failures import SyncError
from acdc_mcp.sources.forges.api_client import read_page, seconds_to_wait
from acdc_mcp.sources.forges.dialects import DIALECTS, GITEA, GITHUB, GITLAB, read_repository
from acdc_mcp.sources.forges.finder import ListedRepository
from acdc_mcp.sources.forges.logins import variables_for
from acdc_mcp.sources.forges.url_entries import read_entries
from acdc_mcp.sources.git.urls import parse_remote

fuzz = seeded(200)


def entries_of(text):
    return read_entries(load_settings({"urls": text}, {}))


def pieces(*words):
    return st.lists(st.sampled_from(words) | st.text(max_size=1), max_size=8).map("".join)


@pytest.mark.parametrize(
    ("entry", "api", "url"),
    [
        ("https://github.com/acme/*", "https://api.github.com", "https://github.com/acme/x.git"),
        ("git@github.com:acme/*", "https://api.github.com", "git@github.com:acme/x.git"),
        ("ssh://git@gitlab.com/acme/*/", "https://gitlab.com/api/v4", "ssh://git@gitlab.com/acme/x.git"),
        ("https://Codeberg.org/ACME/*", "https://codeberg.org/api/v1", "https://codeberg.org/acme/x.git"),
        ("https://me@bitbucket.org/acme/*", "https://api.bitbucket.org/2.0", "https://bitbucket.org/acme/x.git"),
        ("github+https://h.invalid/acme/*", "https://h.invalid/api/v3", "https://h.invalid/acme/x.git"),
        ("gitlab+ssh://git@h.invalid:2222/acme/*", "https://h.invalid/api/v4", "ssh://git@h.invalid:2222/acme/x.git"),
        ("gitea+http://[::1]:3000/git/acme/*", "http://[::1]:3000/git/api/v1", "http://[::1]:3000/git/acme/x.git"),
    ],
)
def test_entries(entry, api, url):
    (organisation,) = entries_of(entry).finders
    (remote,) = organisation.choose([ListedRepository("acme/x")]).remotes
    assert (organisation.api, remote.url, remote.name) == (api, url, parse_remote(url).name)


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ("https://h.invalid/acme/*", "gitea+https://"),
        ("git@h.invalid:acme/*", "gitea+https://"),
        ("https://github.com/*", "must follow the name"),
        ("https://github.com/*/api", "must follow the name"),
        ("https://github.com/orgs/acme/*", "directly follow"),
        ("github.com/acme/*", "no scheme"),
        ("/src/*/app", "last part"),
    ],
)
def test_unusable_entries(entry, words):
    (remote,) = entries_of(entry).remotes
    assert words in remote.problem


@pytest.mark.parametrize(
    ("dialect", "named", "hosts", "variables"),
    [
        (GITHUB, "", ["github.com", "own"], ["GH_TOKEN", "GITHUB_TOKEN"]),
        (GITHUB, "", ["own"], ["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"]),
        (GITHUB, "own", ["own"], ["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN", "GH_TOKEN", "GITHUB_TOKEN"]),
        (GITLAB, "", ["own", "gitlab.com"], []),
        (GITLAB, "https://Own/", ["own", "gitlab.com"], ["GITLAB_TOKEN"]),
        (GITLAB, "own", ["gitlab.com"], []),
        (GITEA, "", ["codeberg.org", "own"], ["CODEBERG_TOKEN"]),
    ],
)
def test_a_variable_serves_one_host(monkeypatch, dialect, named, hosts, variables):
    monkeypatch.setenv(dialect.host_variable, named)
    assert variables_for(dialect, hosts[0], hosts) == variables


@fuzz
@given(
    st.sampled_from(["", "!", "https://", "gitea+https://", "gitlab+ssh://git@", "git@", "https://me:S3CRETxyz@"]),
    st.sampled_from(["github.com/", "github.com:", "h.invalid:22/", "[::1]/", "/", ""]),
    pieces("acme/", "*", "..", ".git", "/tree/", "/-/", "%00", "%2F", "?at=", *"/#?[]@:\\"),
)
def test_any_entry_is_read_and_shows_no_password(start, host, rest):
    entries = entries_of(f"/srv/app,{start}{host}{rest}")
    shown = [str(each.name) + each.problem for each in entries.remotes]
    shown += [each.label for each in entries.finders + entries.exclusions]
    for finder in entries.finders:
        shown += [str(each.name) + each.url for each in finder.choose([ListedRepository("acme/x")]).remotes]
    assert all(text == printable(text) and "s3cret" not in text.lower() for text in shown)


paths = pieces("acme/", "x", "..", ".git", "%2e", *"/.@:#?\\-\n").map("acme/".__add__)
leaves = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3) | paths
leaves |= st.datetimes().map(str)
values = st.recursive(leaves, lambda inner: st.lists(inner, max_size=2), max_leaves=3)
FIELDS = ["size", "fork", "parent", "archived", "pushed_at", "updated_at", "updated_on", "last_activity_at"]
items = st.fixed_dictionaries(
    {"full_name": paths | values, "path_with_namespace": paths}, optional=dict.fromkeys(FIELDS, values)
)
pages = st.lists(items | values, max_size=3)


@fuzz
@given(st.sampled_from(DIALECTS), pages | values | st.fixed_dictionaries({"values": pages, "next": values}))
def test_no_reply_leads_outside_the_organisation(dialect, body):
    (organisation,) = entries_of(f"https://{dialect.host}/acme/*").finders
    found = []
    with suppress(SyncError):
        found = [each for item in read_page(body, None)[0] if (each := read_repository(dialect, item))]
    json.dumps(found, allow_nan=False)
    for remote in organisation.choose(found).remotes:
        assert re.fullmatch(rf"https://{dialect.host}/acme(/(?!\.\.?/)[\w.+-]+)+", remote.url, re.ASCII)
        assert remote.base == remote.url.removeprefix("https://").removesuffix(".git")


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": "90", "x-ratelimit-reset": "1030"}, 90),
        ({"retry-after": "Thu, 01 Jan 1970 00:20:00 GMT"}, 200),
        ({"ratelimit-reset": "1030"}, 30),
        ({"retry-after": "soon"}, 60),
        ({"x-ratelimit-remaining": "0", "x-ratelimit-reset": "4000"}, 3000),
        ({"x-ratelimit-remaining": "4990", "x-ratelimit-reset": "4000"}, 60),
    ],
)
def test_waits(headers, seconds):
    assert seconds_to_wait(headers, now=1000) == seconds


@fuzz
@given(
    st.dictionaries(st.sampled_from(["retry-after", "x-ratelimit-reset"]), pieces("9" * 200, "-1", "1 Jan ", "0:0 "))
)
def test_any_wait_is_bounded(headers):
    assert 1 <= seconds_to_wait(headers, now=1000) <= 24 * 3600
