"""Sorts the entries of `--git-repos-urls` into repositories, things to list, and exclusions."""

import os
import re
from dataclasses import dataclass, field

from acdc_mcp.printable import printable
from acdc_mcp.records import Record
from acdc_mcp.settings import Settings
from acdc_mcp.sources.forges.dialects import DIALECTS
from acdc_mcp.sources.forges.finder import Finder, wildcard
from acdc_mcp.sources.forges.local_folder import LocalFolder
from acdc_mcp.sources.forges.organisation import Organisation
from acdc_mcp.sources.forges.pasted_page import PastedPage
from acdc_mcp.sources.git.urls import FORGE_PREFIX, BadUrlError, Remote, parse_remote, readings


class Exclusion(Record):
    label: str
    patterns: tuple[re.Pattern[str], ...]

    def matches(self, remote: Remote) -> bool:
        return any(pattern.match(name) for pattern in self.patterns for name in (remote.base, str(remote.name)))


@dataclass
class UrlEntries:
    remotes: list[Remote] = field(default_factory=list)
    """An unusable entry of any kind is here, with its problem."""
    finders: list[Finder] = field(default_factory=list)
    exclusions: list[Exclusion] = field(default_factory=list)


def read_entries(settings: Settings) -> UrlEntries:
    """Never raises, and needs no network."""
    entries = UrlEntries()
    for text in dict.fromkeys(settings.urls):
        if text.startswith("!"):
            entries.exclusions.append(_exclusion(text[1:].strip()))
        elif isinstance(entry := _entry(text, settings), Remote):
            entries.remotes.append(entry)
        else:
            entries.finders.append(entry)
    wanting = [each for each in entries.finders if isinstance(each, Organisation) and each.wants_variable]
    for each in wanting:
        each.take_variable({other.host for other in wanting if other.dialect is each.dialect})
    return entries


def _entry(text: str, settings: Settings) -> Remote | Finder:
    remote = parse_remote(text)
    if remote.problem:
        return remote
    try:
        if path := remote.local_path:
            return LocalFolder(path, remote.ref) if "*" in str(path) and not os.path.lexists(path) else remote
        if "*" in remote.base:
            return _organisation(text, remote, settings)
    except BadUrlError as error:
        return Remote(remote.base, problem=f"not a usable entry: {error}.")
    choices = readings(text)
    return PastedPage(choices, settings) if len(choices) > 1 else remote


def _organisation(text: str, remote: Remote, settings: Settings) -> Organisation:
    prefix = FORGE_PREFIX.match(text)
    host = remote.base.partition("/")[0]
    for dialect in DIALECTS:
        if host == dialect.host or (prefix and prefix[1].lower().replace("forgejo", "gitea") == dialect.name):
            return Organisation(remote, dialect, settings)
    raise BadUrlError(
        "say which forge this is, by github+, gitlab+ or gitea+ before https://, http:// or ssh://, "
        "as in gitea+https://git.example.com/acme/*"
    )


def _exclusion(text: str) -> Exclusion:
    """It is a pattern of names, but people also write the URL or path that they would have listed."""
    remote = parse_remote(text)
    could_hold_login = re.search(r"://|:.*@", text)
    spellings = [] if could_hold_login else [printable(text).strip("/").removesuffix(".git")]
    if could_hold_login or not remote.problem:
        spellings.append(str(remote.name))
    return Exclusion(f"!{spellings[0]}", tuple(map(wildcard, spellings)))
