"""A real git repository for the product to follow."""

import os
import shutil
import subprocess
from pathlib import Path

_CONFIG = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "maintenance.auto=false")


class Upstream:
    def __init__(self, path):
        self.path = Path(path)
        self.url = self.path.as_uri()
        self.name = self.path.as_posix().lstrip("/")
        self.path.mkdir(parents=True)
        self.git("init", "--quiet", "--template=", "--initial-branch=main")

    def git(self, *arguments, input=None):
        """Git's output, stripped. `input` is bytes."""
        result = subprocess.run(["git", *_CONFIG, *arguments], cwd=self.path, input=input, capture_output=True)
        assert result.returncode == 0, result.stderr
        return os.fsdecode(result.stdout).strip()

    def commit(self, files=None, *options):
        """Commits {path: content}, and returns the commit's id. `options` go to `git commit`.

        A path is text or bytes. Content is text, bytes, a `Path` to link to, or None to delete.
        """
        for name, content in (files or {}).items():
            _put(self.path / os.fsdecode(name), content)
        self.git("add", "--all", "--force")
        self.git("commit", "--quiet", "--allow-empty", "--message=Change", *options)
        return self.git("rev-parse", "HEAD")


def _put(path, content):
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    elif os.path.lexists(path):
        path.unlink()
    if content is None:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, Path):
        path.symlink_to(content)
    else:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
