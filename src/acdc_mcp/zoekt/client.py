"""One Zoekt web server's JSON interface, which its `-rpc` flag turns on."""

import base64
import logging
from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple

import httpx2

from acdc_mcp.printable import printable
from acdc_mcp.redaction import redact

SECONDS = 5
"""For one request."""
NOT_INDEXED = "NOT-INDEXED: "
"""How the text starts that Zoekt holds in place of a file that it skipped."""

_NO_LIMIT = 10**9


class ZoektError(Exception):
    """Its message follows the server's name in a note."""


class File(NamedTuple):
    repo: str
    path: str
    content: bytes | None = None


class Answer(NamedTuple):
    files: list[File]
    total: int
    """Of the matching files that the server met. It sends only the first."""
    is_cut: bool
    """Whether it stopped at a limit of matches or of time."""
    is_loading: bool


@dataclass(frozen=True)
class Held:
    """A repository on a server."""

    name: str
    branch: str
    commit: str
    files: int
    skipped: int
    """The text files that Zoekt left out as too large."""


class Client:
    def __init__(self, url: str) -> None:
        logging.getLogger("httpx2").setLevel(logging.WARNING)
        self.label = redact(url)
        self._http = httpx2.Client(base_url=url, timeout=SECONDS)

    def repositories(self) -> tuple[list[Held], bool]:
        """Those that it has loaded, and whether it is loading more."""
        listing = self._post("/api/list", "List", {"Q": ""})
        too_large = f'type:filename case:yes content:"^{NOT_INDEXED}(?:exceeds|contains too many)"'
        skipped = Counter(each.repo for each in self.search(too_large, _NO_LIMIT).files)
        try:
            held = []
            for entry in listing["Repos"] or ():
                name, (branch, *_) = entry["Repository"]["Name"], entry["Repository"]["Branches"] or [{}]
                title, commit = (printable(branch.get(key, "")) for key in ("Name", "Version"))
                held.append(Held(str(name), title, commit, int(entry["Stats"]["Documents"]), skipped[name]))
            return held, bool(listing["Crashes"])
        except (KeyError, TypeError, ValueError, AttributeError):
            raise ZoektError("does not answer as Zoekt does") from None

    def search(self, query: str, most_files: int, *, whole: bool = False, most_a_shard: int = _NO_LIMIT) -> Answer:
        options = {"Whole": whole, "MaxDocDisplayCount": most_files, "MaxWallTime": (SECONDS - 1) * 10**9}
        options |= {"ShardMaxMatchCount": most_a_shard, "TotalMaxMatchCount": _NO_LIMIT}
        result = self._post("/api/search", "Result", {"Q": query, "Opts": options})
        try:
            files = [
                File(
                    str(each["Repository"]),
                    str(each["FileName"]),
                    base64.b64decode(each.get("Content", "")) if whole else None,
                )
                for each in result["Files"] or ()
            ]
            is_cut = bool(result["FilesSkipped"] or result["ShardsSkipped"])
            return Answer(files, int(result["FileCount"]), is_cut, bool(result["Crashes"]))
        except (KeyError, TypeError, ValueError, AttributeError):
            raise ZoektError("does not answer as Zoekt does") from None

    def _post(self, route: str, key: str, body: dict[str, Any]) -> Any:
        try:
            response = self._http.post(route, json=body)
            if response.status_code == httpx2.codes.BAD_REQUEST:
                raise ZoektError(f"refuses this query ({printable(response.text.strip()[:150])})")
            return response.raise_for_status().json()[key]
        except httpx2.TimeoutException:
            raise ZoektError(f"did not answer within {SECONDS} seconds") from None
        except httpx2.HTTPStatusError as error:
            raise ZoektError(f"answers {error.response.status_code}; is it started with -rpc?") from None
        except httpx2.HTTPError as error:
            raise ZoektError(f"is down ({printable(redact(str(error)))[:150]})") from None
        except (KeyError, TypeError, ValueError):
            raise ZoektError("does not answer as Zoekt does; is it started with -rpc?") from None
