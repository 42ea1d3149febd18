"""Bare repositories for the product to follow."""

import os
import subprocess


def git(folder, *arguments, stdin=None):
    return subprocess.run(["git", "-C", folder, *arguments], input=stdin, check=True, capture_output=True).stdout


def regular_files(source):
    """(mode, object, size, path) for each file of HEAD whose path needs no quoting."""
    rows = (os.fsdecode(row).split(None, 4) for row in git(source, "ls-tree", "-r", "-l", "HEAD").splitlines())
    return [(mode, oid, int(size), path) for mode, _, oid, size, path in rows if mode[:3] == "100" and path[0] != '"']


def create(path):
    subprocess.run(["git", "init", "-q", "--bare", "--template=", "-b", "main", path], check=True)


def written(name, data, mode="100644"):
    """A change for `commit`."""
    return os.fsencode(f"M {mode} inline {name}\ndata {len(data)}\n") + data + b"\n"


def commit(path, changes):
    head = b"commit refs/heads/main\ncommitter Benchmark <benchmark@example.invalid> 0 +0000\ndata 0\n"
    git(path, "fast-import", "--quiet", stdin=head + changes)


class Upstream:
    """Made from another repository's files. It borrows that one's objects, and never changes it."""

    def __init__(self, path, source, files):
        self.path = path
        create(path)
        (path / "objects/info/alternates").write_bytes(
            git(source, "rev-parse", "--path-format=absolute", "--git-path", "objects")
        )
        commit(path, b"".join(os.fsencode(f"M {mode} {oid} {name}\n") for mode, oid, _, name in files))

    def edit(self, files, mark):
        changes = [b"from refs/heads/main^0\n"]
        for mode, oid, _, name in files:
            changes.append(written(name, git(self.path, "cat-file", "blob", oid) + b"\n/* edit %d */\n" % mark, mode))
        commit(self.path, b"".join(changes))
