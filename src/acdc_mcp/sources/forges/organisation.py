"""An entry such as `https://github.com/acme/*`: the repositories of one organisation, user or group."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlsplit

from acdc_mcp.printable import plural
from acdc_mcp.redaction import keep_secret
from acdc_mcp.settings import Settings
from acdc_mcp.sources.failures import SyncError
from acdc_mcp.sources.forges import dialects
from acdc_mcp.sources.forges.dialects import Dialect, is_safe_path, read_repository
from acdc_mcp.sources.forges.finder import Choice, Finder, ListedRepository, wildcard
from acdc_mcp.sources.forges.logins import Login, ask_git, variable, variables_for
from acdc_mcp.sources.git.urls import SHORTEST_TOKEN, BadUrlError, Remote

if TYPE_CHECKING:
    from acdc_mcp.sources.forges.api_client import ApiClient


class Organisation(Finder):
    def __init__(self, entry: Remote, dialect: Dialect, settings: Settings) -> None:
        """`entry` is the entry read as if it were one repository's URL."""
        self.label = str(entry.name)
        self.dialect = dialect
        self._entry = entry
        self._settings = settings
        authority, _, path = entry.base.partition("/")
        parents = path.partition("*")[0].split("/")[:-1]
        if not parents or not is_safe_path("/".join(parents)):
            raise BadUrlError("a * must follow the name of an organisation, user or group, as in acme/*")
        # Only GitLab nests groups. Elsewhere, what comes before the owner is where the forge is mounted.
        mount = [] if dialect is dialects.GITLAB else parents[:-1]
        self._owner = "/".join(parents[len(mount) :])
        self._pattern = wildcard("/".join(path.split("/")[len(mount) :]))
        self._is_http = entry.url.startswith(("https://", "http://"))
        self.host = authority if self._is_http or authority.endswith("]") else authority.rsplit(":", 1)[0]
        if mount and self.host == dialect.host:
            raise BadUrlError(f"a * must directly follow the owner, as in {dialect.host}/acme/*")
        root = "".join(f"{part}/" for part in mount)
        self._name_start = f"{authority}/{root}"
        if "://" in entry.url:
            self._url_start = "{0.scheme}://{0.netloc}/".format(urlsplit(entry.url)) + root
        else:
            self._url_start = entry.url[: entry.url.index(":", entry.url.find("]") + 1) + 1] + root
        self._site = f"{'http' if entry.url.startswith('http://') else 'https'}://{self.host}"
        self.api = dialect.api if self.host == dialect.host else f"{self._site}/{root}".rstrip("/") + dialect.own_api
        self._variables: Sequence[str] = ()
        self._given = self._login = _login_in(entry)

    @property
    def wants_variable(self) -> bool:
        return not _login_in(self._entry).token

    def take_variable(self, hosts: Collection[str]) -> None:
        """`hosts` are those of all the entries of this dialect that want a token from a variable."""
        self._variables = variables_for(self.dialect, self.host, hosts)
        if name := next(filter(variable, self._variables), None):
            self._given = self._login = Login(self._entry.username, variable(name), name)
            keep_secret(self._given.token)

    @property
    def identity(self) -> str:
        return f"{self.api} {self._owner.lower()} {self._entry.username} {self._given.token}"

    async def log_in(self) -> str:
        if self._given.token:
            return ""
        user = self._entry.username
        self._login = await ask_git(self._site, self._owner, user, self._settings.timeout)
        if user and not self._login.token:  # no helper knows it as a name, so it may be a short token
            self._login = Login("", user, "the entry")
        return self._login.token

    async def find(self, found: dict[str, ListedRepository], known: Collection[str]) -> None:
        from acdc_mcp.sources.forges.api_client import open_api

        header = self._login.header(self.dialect) if self._login.token else ""
        async with open_api(self.api, header, self._settings.timeout) as api:
            pages = await self._read(api, found)
            # A deletion between two pages moves the rest up, and one of them is then on neither page.
            if pages > 1 and not found.keys() >= set(known):
                await self._read(api, found)

    async def _read(self, api: "ApiClient", found: dict[str, ListedRepository]) -> int:
        from acdc_mcp.sources.forges.api_client import RefusedError

        strangers: list[ListedRepository | None] = []

        def take(items: list[Any]) -> None:
            for each in (read_repository(self.dialect, item) for item in items):
                if each and self._is_ours(each):
                    found[each.path] = each
                else:
                    strangers.append(each)

        refusals = []
        for route in self.dialect.routes:
            try:
                pages = await api.read_all(route.format(quote(self._owner, safe="")), take)
                break
            except RefusedError as error:
                refusals.append(error)
                if error.status != 404 and (error.status, self.dialect) != (403, dialects.GITEA):
                    raise SyncError(refusals[0].reason, self._cure()) from None
        else:
            raise SyncError(refusals[0].reason, f"Check the name {self._owner}. {self._cure()}")
        if strangers:
            reason = f"the forge named {plural(len(strangers), 'repository')} outside {self._owner}, or unusably"
            raise SyncError(reason, f"If {self._owner} was renamed, change the entry.")
        if refusals and self.dialect is dialects.GITHUB and self._login.token:
            try:
                pages += await api.read_all(dialects.GITHUB_PRIVATE_ROUTE, take)
            except RefusedError as error:
                if error.status != 403:  # an app's token belongs to no user
                    raise SyncError(error.reason, self._cure()) from None
        return pages

    def _is_ours(self, found: ListedRepository) -> bool:
        return found.path.lower().startswith(f"{self._owner.lower()}/")

    def _cure(self) -> str:
        if self._login.token:
            return f"Check the token from {self._login.origin}: it needs {self.dialect.scope}."
        return f"Private repositories need a token. {self._how_to_log_in()}"

    def _how_to_log_in(self) -> str:
        if self._variables:
            return f"Set {self._variables[0]} in the host's MCP settings, or set up a git credential helper."
        return (
            f"Set up a git credential helper for {self.host}, or set {self.dialect.host_variable} to that host "
            f"beside {self.dialect.own_variables[0]}."
        )

    def caveat(self) -> str:
        if self._login.token:
            return ""
        return f"Only public repositories are listed, since no token was found. {self._how_to_log_in()}"

    def choose(self, found: Sequence[ListedRepository]) -> Choice:
        remotes = []
        left_out: Counter[str] = Counter()
        start = replace(self._entry, is_discovered=True, typed_base="")
        if self._is_http and self._given.token:  # git asks a credential helper by itself
            start = replace(start, username=self._given.git_user(self.dialect), password=self._given.token)
        for each in found:
            if not (self._pattern.match(each.path) and self._is_ours(each) and is_safe_path(each.path)):
                continue
            if each.is_archived and "archived" not in self._settings.include:
                left_out["archived"] += 1
            elif each.is_fork and "forks" not in self._settings.include:
                left_out["forks"] += 1
            elif each.is_empty:
                left_out["empty"] += 1
            else:
                base, url = self._name_start + each.path, f"{self._url_start}{each.path}.git"
                remotes.append(replace(start, base=base, url=url, size=each.size, pushed_at=each.pushed_at))
        return Choice(remotes, tuple(sorted(left_out.items())))


def _login_in(entry: Remote) -> Login:
    if entry.password:
        return Login(entry.username, entry.password, "the entry")
    is_token = len(entry.username) >= SHORTEST_TOKEN and "@" not in entry.username
    return Login("", entry.username, "the entry") if is_token else Login()
