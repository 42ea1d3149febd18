"""Talks to one remote: with which credentials, and which commit it wants followed."""

import re
from collections.abc import Callable
from pathlib import Path

from acdc_mcp.printable import printable, quoted
from acdc_mcp.records import Record
from acdc_mcp.sources.failures import Cause, EmptyRemoteError, GitError, SyncError
from acdc_mcp.sources.git.command import git_command, git_environment, run_git
from acdc_mcp.sources.git.urls import Remote

Progress = Callable[[str, int, int], None]
"""Takes a stage, and how much of it is done out of how much."""

_COUNTER = re.compile(rb"(Receiving objects|Resolving deltas|Updating files): +\d+% \((\d+)/(\d+)\)")
_HELPER = """!f() { test "$1" != get || printf 'username=%s\\npassword=%s\\n' "$ACDC_USER" "$ACDC_PASSWORD"; }; f"""
_TRACE = {"GIT_TRACE_PACKET": "1", "GIT_TRACE_BARE": "1"}
"""Git reports no progress while it lists refs, so a long list on a slow line would pass for a stalled one."""


class Tip(Record):
    commit: str
    ref: str
    """What to fetch: `HEAD`, or the full name of a branch or tag."""
    branch: str
    """What to call it."""


def parse_refs(output: bytes) -> dict[str, str]:
    """`ls-remote --symref` as {ref: commit}, tags peeled. The ref that HEAD points to is under `symref`."""
    refs = {}
    for line in output.decode(errors="surrogateescape").split("\n"):
        value, _, ref = line.partition("\t")
        if value.startswith("ref: ") and ref == "HEAD":
            refs["symref"] = value.removeprefix("ref: ")
        elif re.fullmatch(r"[0-9a-f]{40,64}", value) and (ref == "HEAD" or ref.startswith("refs/")):
            refs[ref.removesuffix("^{}")] = value
    return refs


def short_name(ref: str) -> str:
    return printable(re.sub(r"^refs/(?:heads|tags)/", "", ref))


class Connection:
    def __init__(self, remote: Remote, cwd: Path, timeout: float, progress: Progress) -> None:
        self.remote = remote
        self._cwd = cwd
        self._timeout = timeout
        self._progress = progress
        self._user_is_a_name = False

    async def run(self, clone: Path | None, *arguments: str, **variables: str) -> bytes:
        """Runs a git command that reaches the remote."""
        variables |= {"GIT_CEILING_DIRECTORIES": str(self._cwd.parent), **_TRACE}
        if self.remote.username or self.remote.password:
            variables |= {"ACDC_USER": self.remote.username, "ACDC_PASSWORD": self.remote.password}
            arguments = (*self._login_options(), *arguments)
        argv = git_command(clone, *arguments)
        return await run_git(argv, git_environment(variables), self._cwd, self._timeout, self._report)

    def _login_options(self) -> list[str]:
        """Credentials travel in the environment, to a helper that answers for this host alone.

        An extra header would follow a redirect to any other host. The user's own helpers are switched off, or they
        would store the token, or erase their own when it is refused.
        """
        if self._user_is_a_name:
            return ["--config-env=credential.username=ACDC_USER"]
        origin = "/".join(self.remote.url.split("/")[:3])
        return ["-c", "credential.helper=", "-c", f"credential.{origin}.helper={_HELPER}"]

    def _report(self, chunk: bytes) -> None:
        for stage, done, total in _COUNTER.findall(chunk)[-1:]:
            self._progress(stage.decode().lower(), int(done), int(total))

    async def tip(self) -> Tip:
        wanted = self.remote.ref
        is_exact = not wanted or short_name(wanted) != wanted
        choices = [wanted or "HEAD"] if is_exact else [f"refs/heads/{wanted}", f"refs/tags/{wanted}"]
        refs = await self.refs(*choices, f"{choices[-1]}^{{}}")
        for ref in choices:
            if ref in refs:
                return Tip(refs[ref], ref, wanted or short_name(refs.get("symref", "HEAD")))
        names = {short_name(ref) for ref in await self.refs("refs/heads/*", "refs/tags/*")}
        if not names:
            raise EmptyRemoteError("the repository is empty", "It is picked up once it has a commit.")
        import difflib

        near = ", ".join(difflib.get_close_matches(wanted, names, n=5, cutoff=0))
        if wanted:
            raise SyncError(f"no branch or tag is named {quoted(wanted)}", f"The nearest are: {near}.")
        raise SyncError("its default branch does not exist", f"Add one to the URL as #name: {near}.")

    async def refs(self, *patterns: str) -> dict[str, str]:
        """The remote's refs that match, as `parse_refs` gives them."""
        # Patterns filter only on this side. Without the options, a forge sends a ref for each pull request as well.
        options = ["--symref"] if "HEAD" in patterns else ["--heads", "--tags"]
        try:
            return parse_refs(await self.run(None, "ls-remote", *options, "--", self.remote.url, *patterns))
        except GitError as error:
            has_lone_user = self.remote.username and not self.remote.password
            # A user without a password is either a token, or the name to ask a credential helper about.
            if error.cause is not Cause.LOGIN or self._user_is_a_name or not has_lone_user:
                raise
            self._user_is_a_name = True
            try:
                return await self.refs(*patterns)
            except GitError:
                raise error from None  # the second message would quote the user name
