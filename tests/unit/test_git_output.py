"""Reading what git prints."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.fuzz import seeded

from acdc_mcp.index.documents import FileKind
from acdc_mcp.printable import path_bytes, printable, printable_path
from acdc_mcp.sources.failures import GitError
from acdc_mcp.sources.git.commit import parse_tree
from acdc_mcp.sources.git.connection import parse_refs

fuzz = seeded(200)
ONE, TWO = "1" * 40, "2" * 40
PIECES = [b"100644", b"blob", b"-", b"12", b" ", b"\t", b"\0", b"\n", b"\r", b"ref: ", b"HEAD", b"refs/", ONE.encode()]
output_like = st.lists(st.sampled_from(PIECES) | st.binary(max_size=3), max_size=20).map(b"".join)
paths = st.binary(min_size=1, max_size=8).filter(lambda path: b"\0" not in path)


def test_refs_are_peeled_and_head_is_named():
    output = f"ref: refs/heads/main\tHEAD\n{ONE}\tHEAD\n{ONE}\trefs/tags/v1\n{TWO}\trefs/tags/v1^{{}}\nbanner\n"
    assert parse_refs(output.encode()) == {"symref": "refs/heads/main", "HEAD": ONE, "refs/tags/v1": TWO}


@fuzz
@given(st.dictionaries(paths, st.integers(0, 20)))
def test_a_tree_keeps_every_path_apart(sizes):
    output = b"".join(b"100644 blob %s %7d\t%s\0" % (ONE.encode(), size, path) for path, size in sizes.items())
    skipped = {entry.path: entry.skipped_as is FileKind.TOO_LARGE for entry in parse_tree(output, 10)}
    assert skipped == {printable_path(path): size > 10 for path, size in sizes.items()}
    assert len(skipped) == len(sizes)


@fuzz
@given(output_like)
def test_any_output_is_parsed_or_refused(output):
    assert all(ref == "symref" or int(commit, 16) >= 0 for ref, commit in parse_refs(output).items())
    with suppress(GitError):
        assert all(entry.path == printable(entry.path) for entry in parse_tree(output, 10))
    reason = GitError.from_output(output).reason
    assert reason == printable(reason)
    assert 0 < len(reason) <= 400


@pytest.mark.parametrize(
    ("stderr", "cure"),
    [
        ("fatal: repository 'https://host/certificate-tools/' not found", "Check the URL"),
        ("fatal: unable to access 'https://host/a/': Could not resolve host: host", "Check the network"),
        ("fatal: unable to access 'https://host/a/': SSL certificate problem: self-signed", "sslCAInfo"),
        ("git@host: Permission denied (publickey).\r\nfatal: Could not read from remote repository.", "SSH_AUTH_SOCK"),
        ("Receiving objects:  50% (1/2)\rfatal: write error: No space left on device", "Free some disk"),
    ],
)
def test_the_cure_fits_the_message(stderr, cure):
    assert cure in GitError.from_output(stderr.encode()).cure


def test_a_repositorys_name_suggests_no_cure():
    assert not GitError.from_output(b"error: object file /cache/host_connect/.git/objects/12/34 is empty").cure


@fuzz
@given(st.lists(st.sampled_from([b"\\", b"x41", b"\n", b"\x1b", "\u2028é\x85".encode()]) | paths).map(b"".join))
def test_a_spelled_path_gives_its_bytes_back(path):
    assert path_bytes(printable_path(path)) == path
