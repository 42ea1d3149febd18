"""Seeded checkouts in every state that people leave them in, for tests that hold the product against git itself."""

import os
import random
import shutil

from support.upstream import Upstream

WORD = "marker"
"""About half of the files hold it."""
SECRETS = (".env", "svc/prod.env", "id_rsa", "docs/server.pem")
"""These are never committed, so the product must withhold them."""
_PATHS = ("a.py", "b.txt", "run.sh", "sp ace.md", "é.py", "x.log", "svc/c.py", "svc/deep/d.go", "docs/e.md", "out/f.js")
_IGNORE_RULES = ("*.log", "out/", "/b.txt", "deep", "svc/*", "!c.py", "*.md", "é*")
_SPARSE_PATTERNS = (("--cone", "svc"), ("--cone", "docs", "out"), ("--no-cone", "/*", "!*.py"))


class MessyCheckout(Upstream):
    """A repository with a submodule at `lib`. Each `step` does one random thing to it, or to the submodule."""

    def __init__(self, path, seed):
        super().__init__(path)
        self.random = random.Random(seed)
        library = Upstream(self.path.with_name(f"{self.path.name}-lib"))
        library.commit({name: self._text() for name in _PATHS[:3]})
        self.git("-c", "protocol.file.allow=always", "submodule", "add", "--quiet", library.url, "lib")
        self.commit({name: self._text() for name in _PATHS[::2]})

    def step(self):
        """Returns what it did, for the message of a failure."""
        edits = [self._write] * 4 + [self._delete, self._rename, self._change_mode, self._link, self._touch]
        others = [self._ignore, self._add_secret, self._stage, self._untrack, self._commit, self._make_sparse]
        action, inside = self.random.choice(edits + others), self.random.choice(["", "", "", "lib/"])
        if not (self.path / inside / ".git").exists():
            inside = ""
        name = self.random.choice(_PATHS)
        action(inside, self.path / inside / name)
        return f"{action.__name__} {inside}{name}"

    def repositories(self):
        """The prefix of the paths in each."""
        return ["", "lib/"] if (self.path / "lib/.git").exists() else [""]

    def names(self, inside, *arguments):
        """The paths that a git command prints with `-z` in one of the `repositories`."""
        listing = self.git("-C", inside or ".", *arguments)
        return {inside + name for name in listing.split("\0") if name}

    def _text(self):
        word = self.random.choice([WORD, "absent"])  # of one length, so that an edit may keep the size
        return self.random.choice(
            [
                f"{word}\n".encode(),
                f"{word}\n".encode(),
                word.encode(),
                f"first\r\n{word}\r\n".encode(),
                f"{word} café\n".encode("utf-8-sig"),
                f"café {word}\n".encode("latin-1"),
                f"\0{word}\n".encode(),
                b"",
            ]
        )

    def _clear(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        return path

    def _write(self, inside, path):
        (path if path.is_file() and not path.is_symlink() else self._clear(path)).write_bytes(self._text())

    def _delete(self, inside, path):
        if path.parent.name == "deep":
            shutil.rmtree(path.parent, ignore_errors=True)
        path.unlink(missing_ok=True)

    def _rename(self, inside, path):
        target = self.path / inside / self.random.choice(_PATHS)
        if path.is_file() and target != path:
            path.replace(self._clear(target))

    def _change_mode(self, inside, path):
        if path.is_file() and not path.is_symlink():
            path.chmod(path.stat().st_mode ^ 0o111)

    def _link(self, inside, path):
        self._clear(path).symlink_to("nowhere")

    def _touch(self, inside, path):
        if path.is_file():
            os.utime(path)

    def _ignore(self, inside, path):
        rules = self.random.sample(_IGNORE_RULES, self.random.randrange(4))
        folder = self.random.choice([self.path / inside, path.parent])
        self._clear(folder / ".gitignore").write_bytes(self.random.choice(["\n", "\r\n"]).join(rules).encode())

    def _add_secret(self, inside, path):
        self._clear(self.path / inside / self.random.choice(SECRETS)).write_text(f"TOKEN={WORD}\n")

    def _stage(self, inside, path):
        if os.path.lexists(path):
            self.git("-C", inside or ".", "add", "--force", "--sparse", "--", str(path))

    def _untrack(self, inside, path):
        self.git("-C", inside or ".", "rm", "-qf", "--cached", "--sparse", "--ignore-unmatch", "--", str(path))

    def _commit(self, inside, path):
        self.git("-C", inside or ".", "add", "--all", "--sparse")
        self.git("-C", inside or ".", "rm", "-qf", "--cached", "--sparse", "--ignore-unmatch", "--", *SECRETS)
        self.git("-C", inside or ".", "commit", "--quiet", "--allow-empty", "--message=Change")

    def _make_sparse(self, inside, path):
        if self.random.random() < 0.3:
            self.git("sparse-checkout", "disable")
        else:
            self.git("sparse-checkout", "set", *self.random.choice(_SPARSE_PATTERNS))
