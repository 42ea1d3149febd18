"""From a URL as typed to a name, a folder and a URL without credentials."""

import os
import re

import pytest
from hypothesis import assume, example, given
from hypothesis import strategies as st
from support.fuzz import seeded

from acdc_mcp.printable import printable
from acdc_mcp.redaction import redact
from acdc_mcp.settings import load_settings, parse_urls
from acdc_mcp.sources.git.urls import Remote, parse_remote
from acdc_mcp.sync.repository_list import RepositoryList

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
        "github+https://github.com/user/repo1",
        "https://github.com/user/repo1?tab=readme-ov-file#how-to-install",
        "https://github.com/user/repo1/pull/12/files",
        "https://github.com/user/repo1/issues?q=is%3Aopen",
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
        ("https://github.com/acme/till/tree/main", "github.com/acme/till@main", "main"),
        ("https://github.com/acme/till/releases/tag/ui%401.2", "github.com/acme/till@ui@1.2", "ui@1.2"),
        ("https://gitlab.com/acme/team/till/-/tree/main?ref_type=heads", "gitlab.com/acme/team/till@main", "main"),
        ("https://codeberg.org/acme/till/src/tag/v1", "codeberg.org/acme/till@v1", "v1"),
        ("https://bitbucket.org/acme/till/src/main/", "bitbucket.org/acme/till@main", "main"),
        ("https://bitbucket.org/acme/till/src/abc/x?at=fix%2F1", "bitbucket.org/acme/till@fix/1", "fix/1"),
        ("https://host/acme/_git/till?version=GBmain", "host/acme/_git/till@main", "main"),
        ("https://github.com/acme/tree", "github.com/acme/tree", ""),
        ("https://host/acme/till/tree/main", "host/acme/till/tree/main", ""),
        ("me@c:/src/app", "c/src/app", ""),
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


@pytest.mark.parametrize("path", ["C:/src/app", "C:\\src\\app"])
def test_a_drive_is_no_ssh_host(path):
    remote = parse_remote(path)
    if os.name == "nt":
        assert remote.url == "file:///C:/src/app"
    else:
        assert (remote.base, "Windows path" in remote.problem) == (path, True)


@pytest.mark.parametrize(
    ("urls", "names"),
    [
        ("~/x,~/x.git", "x x.git"),
        ("~/x.git,~/x", "x x~2"),
        ("~/x,~/x/.git,~/x/", "x"),
        ("~/bare,~/bare.git", "bare"),
        ("~/x#v1,~/x@v1", "x@v1 x@v1~2"),
        ("/host/x,https://host/x", "x x~2"),
        ("ada@host:x,bo@host:x,ada@host:x.git", "x x~2"),
        ("git@host:a/x,https://host/a/x.git,ssh://git@host/a/x,org-1@host:a/x", "x"),
    ],
)
def test_two_sources_never_share_a_name(home, urls, names):
    for folder in ("x/.git", "x.git/objects", "bare.git/objects", "x@v1/.git"):
        (home / folder).mkdir(parents=True)
    repositories = RepositoryList.configured(load_settings({"urls": urls}, {})).current
    assert [each.name.rpartition("/")[2] for each in repositories] == names.split()
    assert len({each.index_dir for each in repositories}) == len(repositories)


@pytest.mark.parametrize(
    ("urls", "name"),
    [
        ("https://h.io/Big%20Shop/api,https://h.io/Big Shop/api,git@h.io:Big%20Shop/api", "h.io/Big Shop/api"),
        ("https://h.io/caf%C3%A9/%7Eana,ssh://git@h.io/caf%c3%a9/~ana,https://h.io/café/~ana", "h.io/café/~ana"),
    ],
)
def test_escapes_make_no_second_name_and_move_no_cached_folder(urls, name):
    (repository,) = RepositoryList.configured(load_settings({"urls": urls}, {})).current
    assert repository.name == name
    assert repository.remote.folder == Remote(urls.partition(",")[0].removeprefix("https://")).folder
    assert {parse_remote(url).base for url in urls.split(",")} == {name}


def test_a_bad_url_does_not_hide_a_good_one_of_the_same_name():
    (repository,) = RepositoryList.configured(load_settings({"urls": "me:pw@host/a,https://host/a"}, {})).current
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
