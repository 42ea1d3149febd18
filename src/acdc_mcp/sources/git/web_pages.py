"""Finds the repository and the ref in the address of a forge's web page."""

import re
from typing import NamedTuple
from urllib.parse import parse_qs, unquote

_TWO_PART_HOSTS = ("github.com", "codeberg.org", "bitbucket.org")
"""On these a repository is always `owner/name`, so any longer path is a page."""
_BEFORE_REF = r"(?:src|commits|raw|blame)/(?:branch|tag|commit)|releases/tag|tree|blob|blame|raw|commits?"
_PAGE_ANYWHERE = re.compile(rf"(/.+?)/((?:{_BEFORE_REF})/.+|(?:pulls?|issues)/[0-9]+(?:/.*)?)")
_PAGE_AT_REF = re.compile(rf"(?:{_BEFORE_REF}|src|branch|tags)/(.+)")
_MOST_SLASHES = 10


class WebPage(NamedTuple):
    repository: str
    """The start of the path."""
    refs: list[str]
    """What the ref may be, longest first, since a file's path may follow it. The default branch is ""."""
    is_certain: bool
    """If not, the whole path may yet be a repository's, on a server that is no forge."""


def read_page_path(host: str, path: str) -> WebPage | None:
    path = re.sub(r"/+", "/", path).rstrip("/")
    if "*" in path:
        return None
    if host.removeprefix("www.") in _TWO_PART_HOSTS:
        match, is_certain = re.fullmatch(r"(/[^/]+/[^/]+)/(?!\.git$)(.+)", path), True
    elif match := re.fullmatch(r"(/.+?)/-/(.+)", path):  # GitLab's mark
        is_certain = True
    else:
        match, is_certain = _PAGE_ANYWHERE.fullmatch(path), host == "gitlab.com"
    if not match:
        return None
    at_ref = _PAGE_AT_REF.fullmatch(match[2])
    parts = unquote(at_ref[1]).split("/")[: _MOST_SLASHES + 1] if at_ref else [""]
    return WebPage(match[1], ["/".join(parts[:count]) for count in range(len(parts), 0, -1)], is_certain)


def ref_in_query(query: str) -> str:
    """Bitbucket, GitLab, cgit and Azure DevOps each have a key for it. The rest of a query is about the page."""
    values = {key: found[0] for key, found in parse_qs(query).items()}
    version = values.get("version", "")
    in_azure = version[2:] if version.startswith(("GB", "GT", "GC")) else ""
    return values.get("at") or values.get("ref_name") or values.get("h") or in_azure
