"""One Zoekt web server's JSON interface, which its `-rpc` flag turns on."""

import base64
import logging
from collections import Counter
from dataclasses import replace
from typing import Any, NamedTuple

import httpx2

from acdc_mcp.printable import printable
from acdc_mcp.records import Record
from acdc_mcp.redaction import redact
from acdc_mcp.zoekt import dialect

SECONDS = 5
"""For one request."""

_NO_LIMIT = 10**9


class ZoektError(Exception):
    """Its message names the server, and has no full stop."""


class ZoektFile(NamedTuple):
    repo: str
    path: str
    content: bytes | None = None


class ZoektMatches(NamedTuple):
    files: list[ZoektFile]
    total: int
    """How many matching files the server met. It may have sent fewer."""
    is_cut: bool
    """Whether it stopped at a limit of matches or of time."""
    is_loading: bool


class ZoektRepository(Record):
    """Only its first branch is searched and counted."""

    name: str
    branch: str
    """Empty for a plain folder, as `zoekt-index` indexes one."""
    commit: str
    files: int
    skipped: int = 0
    """The text files that Zoekt left out as too large."""


class Client:
    def __init__(self, url: str) -> None:
        logging.getLogger("httpx2").setLevel(logging.WARNING)
        self.label = redact(url)
        self._http = httpx2.Client(base_url=url, timeout=SECONDS)
        self._counts: dict[str, tuple[str, int]] = {}
        """For a repository with several branches: its first branch's commit, and how many files that has."""

    def error(self, problem: str) -> ZoektError:
        return ZoektError(f"Zoekt at {self.label} {problem}")

    def repositories(self) -> tuple[list[ZoektRepository], bool]:
        """Those that it has loaded, and whether it is loading more."""
        listing = self._post("/api/list", "List", {"Q": ""})
        try:
            held = [self._repository(entry) for entry in listing["Repos"] or ()]
            is_loading = bool(listing["Crashes"])
        except (KeyError, TypeError, ValueError, AttributeError):
            raise self.error("does not answer as Zoekt does") from None
        branch = dialect.first_branch([each.name for each in held if not each.branch])
        skipped = Counter(each.repo for each in self.search(f"{branch} {dialect.TOO_LARGE}", _NO_LIMIT).files)
        return [replace(each, skipped=skipped[each.name]) for each in held], is_loading

    def _repository(self, entry: Any) -> ZoektRepository:
        """Zoekt's own count covers all branches, so where there are several it is asked for that of the first."""
        name, files = str(entry["Repository"]["Name"]), int(entry["Stats"]["Documents"])
        first, *others = entry["Repository"]["Branches"] or [{}]
        branch, commit = (printable(first.get(key, "")) for key in ("Name", "Version"))
        if others and self._counts.get(name, ("", 0))[0] != commit:
            query = f"type:filename branch:HEAD {dialect.repositories([name], ())} {dialect.ANY_FILE}"
            self._counts[name] = commit, self.search(query, 1).total
        return ZoektRepository(name, branch, commit, self._counts[name][1] if others else files)

    def search(
        self, query: str, most_files: int, *, whole: bool = False, most_a_shard: int = _NO_LIMIT
    ) -> ZoektMatches:
        options = {"Whole": whole, "MaxDocDisplayCount": most_files, "MaxWallTime": (SECONDS - 1) * 10**9}
        options |= {"ShardMaxMatchCount": most_a_shard, "TotalMaxMatchCount": _NO_LIMIT}
        result = self._post("/api/search", "Result", {"Q": query, "Opts": options})
        try:
            files = []
            for each in result["Files"] or ():
                content = base64.b64decode(each.get("Content", "")) if whole else None
                files.append(ZoektFile(str(each["Repository"]), str(each["FileName"]), content))
            is_cut = bool(result["FilesSkipped"] or result["ShardsSkipped"])
            return ZoektMatches(files, int(result["FileCount"]), is_cut, bool(result["Crashes"]))
        except (KeyError, TypeError, ValueError, AttributeError):
            raise self.error("does not answer as Zoekt does") from None

    def _post(self, route: str, key: str, body: dict[str, Any]) -> Any:
        try:
            response = self._http.post(route, json=body)
            if response.status_code == httpx2.codes.BAD_REQUEST:
                raise self.error(f"refuses this query ({printable(response.text.strip()[:150])})")
            return response.raise_for_status().json()[key]
        except httpx2.TimeoutException:
            raise self.error(f"did not answer within {SECONDS} seconds") from None
        except httpx2.HTTPStatusError as error:
            raise self.error(f"answers {error.response.status_code}; is it started with -rpc?") from None
        except httpx2.HTTPError as error:
            raise self.error(f"is down ({printable(redact(str(error)))[:150]})") from None
        except (KeyError, TypeError, ValueError):
            raise self.error("does not answer as Zoekt does; is it started with -rpc?") from None
