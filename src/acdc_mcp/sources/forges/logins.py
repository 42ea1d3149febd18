"""Finds the token for a forge, and spells it as that forge's API and git each want it."""

import base64
import os
import subprocess
from collections.abc import Collection
from contextlib import suppress
from dataclasses import field
from pathlib import Path
from urllib.parse import urlsplit

import anyio

from acdc_mcp.records import Record
from acdc_mcp.redaction import keep_secret
from acdc_mcp.sources.failures import SyncError
from acdc_mcp.sources.forges.dialects import BITBUCKET, GITEA, Dialect
from acdc_mcp.sources.git.command import git_command, git_environment
from acdc_mcp.system import children


class Login(Record):
    user: str = field(default="", repr=False)
    token: str = field(default="", repr=False)
    origin: str = ""
    """Where it came from, for a message."""

    def header(self, dialect: Dialect) -> str:
        if not (self.token.isascii() and self.token.isprintable()) and dialect is not GITEA:
            raise SyncError(f"the token from {self.origin} holds a character that no token has", "Copy it again.")
        # Gitea takes a token or a password in this form, under any name for a token.
        user = self.user or dialect.git_user if dialect is GITEA else self._email(dialect)
        if not user:
            return f"Bearer {self.token}"
        pair = base64.b64encode(os.fsencode(f"{user}:{self.token}")).decode()
        keep_secret(pair)
        return f"Basic {pair}"

    def git_user(self, dialect: Dialect) -> str:
        return "x-bitbucket-api-token-auth" if self._email(dialect) else self.user or dialect.git_user

    def _email(self, dialect: Dialect) -> str:
        """Bitbucket's API takes a person's token only with an email address, and git takes it only without."""
        if dialect.name != BITBUCKET.name or self.user == dialect.git_user:
            return ""
        return self.user if "@" in self.user else variable("BITBUCKET_EMAIL")


def variable(name: str) -> str:
    """Some hosts pass a variable that is not set on as `${NAME}`."""
    value = os.environ.get(name, "").replace("\ufeff", "").strip().strip("\"'")
    return "" if value.startswith(("$", "%")) else value


def variables_for(dialect: Dialect, host: str, hosts: Collection[str]) -> list[str]:
    """The variables whose token may go to this host. `hosts` are all those of the dialect that want one.

    A token belongs to one host. A variable that several could claim goes to none, until the user says whose it is.
    """
    named = dialect.host_variable and variable(dialect.host_variable).lower().rpartition("://")[2].partition("/")[0]
    if host != dialect.host and named in (host, host.partition(":")[0]):
        spare = dialect.variables if dialect.host not in hosts and dialect is not GITEA else ()
        return list(dict.fromkeys((*dialect.own_variables, *spare)))

    def claims(each: str) -> tuple[str, ...]:
        return dialect.variables if each == dialect.host else dialect.own_variables

    def is_ours(name: str) -> bool:
        if named and name in dialect.own_variables:
            return named == host
        return not any(name in claims(other) for other in hosts if other != host)

    return list(filter(is_ours, claims(host)))


async def ask_git(site: str, path: str, user: str, patience: float) -> Login:
    """What the user's credential helper holds for the site, if anything. Nothing prompts, and nothing is stored."""
    parts = urlsplit(site)
    question = f"protocol={parts.scheme}\nhost={parts.netloc}\npath={path}\n" + (f"username={user}\n" if user else "")
    # A folder that is no repository keeps the settings of the one around this process out of it.
    argv = git_command(None, f"--git-dir={os.devnull}", "credential", "fill")
    process = await children.start(argv, git_environment(), Path(os.path.abspath(os.sep)), subprocess.DEVNULL)
    answer = b""
    try:
        assert process.stdin and process.stdout
        with anyio.fail_after(patience), suppress(anyio.BrokenResourceError):
            await process.stdin.send(question.encode() + b"\n")
            await process.stdin.aclose()
            async for chunk in process.stdout:
                answer += chunk
    except TimeoutError:
        raise SyncError(
            f"git's credential helper gave no answer in {patience:g}s", "Unlock it, or give the token in a variable."
        ) from None
    finally:
        await children.end(process)
    fields = dict(line.partition("=")[::2] for line in answer.decode(errors="replace").splitlines())
    keep_secret(fields.get("password", ""))
    return Login(fields.get("username", ""), fields.get("password", ""), "git's credential helper")
