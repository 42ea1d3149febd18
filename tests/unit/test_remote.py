"""From a URL as typed to a name, a folder and a URL without credentials."""

import re

import pytest
from hypothesis import assume, example, given
from hypothesis import strategies as st
from support.fuzz import seeded

from acdc_mcp.printable import printable
from acdc_mcp.redaction import redact
from acdc_mcp.settings import load_settings, parse_urls
from acdc_mcp.sources.git.urls import Remote, parse_remote
from acdc_mcp.sync.repository_list import configured_repositories

fuzz = seeded(200)
PIECES = ["https://", "ssh://", "file://", "git@", "host", ".git", "..", "[::1]", "%00", "%2F", "22", *":/@#?~-_ \\é\n"]
url_like = st.lists(st.sampled_from(PIECES) | st.text(st.characters(), max_size=2), max_size=10).map("".join)
SECRET = "S3CRETxyz"


@pytest.mark.parametrize(
    "url",
    [
        "https://github.com/user/repo1",
        "HTTPS://GitHub.com:443/user/repo1.git/",
        "https://me:password@github.com/user//repo1",
        "git@github.com:user/repo1.git",
        "ssh://git@github.com:22/user/repo1",
        "git+ssh://git@github.com/user/repo1",
        "git://github.com/user/repo1",
    ],
)
def test_spellings_of_one_repository(url):
    remote = parse_remote(url)
    assert (str(remote.name), remote.folder) == ("github.com/user/repo1", "github.com_user_repo1")


@pytest.mark.parametrize(
    ("url", "name", "ref"),
    [
        ("https://host/a/b.git#v1.0", "host/a/b@v1.0", "v1.0"),
        ("git@host:a/b#release/1", "host/a/b@release/1", "release/1"),
        ("https://host:8443/a", "host:8443/a", ""),
        ("/srv/git/app.git", "srv/git/app", ""),
        ("file:/srv/app", "srv/app", ""),
        ("git+file:///srv/app", "srv/app", ""),
        ("/srv/app/.git", "srv/app", ""),
        ("file:///srv/my%20app#main", "srv/my app@main", "main"),
    ],
)
def test_names(url, name, ref):
    remote = parse_remote(url)
    assert (str(remote.name), remote.ref, remote.problem) == (name, ref, "")


@pytest.mark.parametrize(
    "url",
    [
        *("ftp://host/a", "ext::sh -c id", "--upload-pack=id", "ssh://-oProxyCommand=id/a", "host:-a", "https://host"),
        *("https://host:port/a", "https://host/a#--all", "https://host/a#x..y", "github.com/user/repo", "/", "a\0b"),
    ],
)
def test_unusable_urls(url):
    remote = parse_remote(url)
    assert remote.problem
    assert not remote.url


def test_a_bad_url_does_not_hide_a_good_one_of_the_same_name():
    (repository,) = configured_repositories(load_settings({"urls": "me:pw@host/a,https://host/a"}, {}))
    assert repository.remote.url == "https://host/a"


@fuzz
@given(url_like)
def test_any_text_gives_a_printable_name_a_safe_folder_and_no_option(text):
    remote = parse_remote(text)
    assert str(remote.name) == printable(str(remote.name)) != ""
    assert re.fullmatch(r"[\w@+][\w.@+-]{0,140}", remote.folder, re.ASCII)
    assert bool(remote.problem) != bool(remote.url)
    assert remote.url == printable(remote.url)
    assert not remote.url.startswith("-")
    assert not remote.ref.startswith("-")


@fuzz
@given(st.sets(st.text("aA/_+@.", min_size=1, max_size=5), min_size=2, max_size=40))
@example({"a/b_c", "a_b/c"})
def test_two_names_never_share_a_folder_even_where_case_is_ignored(names):
    assert len({Remote(name).folder.lower() for name in names}) == len(names)


@fuzz
@given(
    st.sampled_from(["https://", "http://", "ssh://me:", "ftp://", "https:/", "https//", "me:", "https://me:"]),
    st.lists(st.sampled_from([SECRET, "1", *":/@#?%[] \n"]), max_size=4).map("".join),
    st.sampled_from(["host/a", "host:8443/a.git#v1", "host", "[::1]/a"]),
)
def test_no_part_of_a_credential_is_shown_however_badly_it_is_typed(start, rest, place):
    assume(not (start.endswith("/") and "/" in rest))  # that is a URL of a host with that name
    for url in parse_urls(f"{start}{SECRET}{rest}@{place}"):
        remote = parse_remote(url)
        is_cut_into_urls = "\n" in rest and not remote.problem  # as `me:SECRET` is one, of the form host:path
        assert is_cut_into_urls or SECRET.lower() not in f"{remote!r} {remote.folder}".lower()


@fuzz
@given(url_like)
def test_redaction_drops_the_login_of_any_url(around):
    assert "an0ther" not in redact(f"{around} 'https://me:an0ther@host/a' {around}")
