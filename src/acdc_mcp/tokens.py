"""The file of tokens for `--http`. A line is a name, a token's hash, and the globs of what that token may see."""

import hashlib
import os
import re
import secrets
from pathlib import Path

from acdc_mcp.access import Principal
from acdc_mcp.errors import UsageError
from acdc_mcp.logs import get_logger
from acdc_mcp.printable import printable, quoted

_NAME = r"[\w][\w.@+-]{0,63}"
_LINE = re.compile(rf"({_NAME})\s+sha256:([0-9a-f]{{64}})\s+(\S.*)")
_FETCHES_A_TOKEN = 2
_MOST_STARS = 4
"""A glob with more stars than this could take long to match against a long name."""


def _hash(token: str) -> str:
    """A token is 256 random bits, so a quick hash keeps it as safe as a slow one."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def _globs(text: str) -> tuple[str, ...]:
    return tuple(glob for each in text.split(",") if (glob := each.strip().strip("\"'")))


class TokenFile:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._content = b""
        self._principals: dict[str, Principal] = {}

    def principals(self) -> dict[str, Principal]:
        """By hash. The file is read each time, so that deleting a line revokes its token at once."""
        if (content := self._path.read_bytes()) != self._content:
            self._content, self._principals = content, {}
            for number, line in enumerate(map(str.strip, content.decode("utf-8-sig", "replace").splitlines()), 1):
                if found := _LINE.fullmatch(line):
                    self._principals[found[2]] = Principal(found[1], _globs(found[3]), _FETCHES_A_TOKEN)
                elif line and not line.startswith("#"):
                    get_logger().warning("a line of the tokens' file is malformed, and grants nothing", line=number)
        return self._principals

    def principal_with(self, token: str) -> Principal | None:
        try:
            return self.principals().get(_hash(token))
        except OSError as error:
            get_logger().error("the tokens' file cannot be read, so every call is refused", error=error.strerror)
            return None

    def add(self, name: str, repos: str) -> str:
        """Returns the new token, which is stored nowhere."""
        globs = _globs(repos)
        if not re.fullmatch(_NAME, name):
            raise UsageError(f"{quoted(name)} cannot name a token. Use up to 64 letters, digits and . @ + - _")
        if not globs or printable(repos) != repos or any(re.search(r"^!|://", each) for each in globs):
            raise UsageError("--repos takes names as list_repos shows them, with * for any text: github.com/acme/*")
        if any(each.count("*") > _MOST_STARS for each in globs):
            raise UsageError(f"--repos takes at most {_MOST_STARS} stars in one glob.")
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with open(self._path, "ab", opener=lambda path, flags: os.open(path, flags, 0o600)) as stream:
            if any(each.name == name for each in self.principals().values()):
                raise UsageError(f"{name} has a token already. Delete its line in {self._path}, or take another name.")
            token = f"acdc_{secrets.token_urlsafe(32)}"
            gap = "\n" if self._content and not self._content.endswith(b"\n") else ""
            stream.write(f"{gap}{name} sha256:{_hash(token)} {','.join(globs)}\n".encode())
        return token
