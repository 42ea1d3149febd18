"""The links between own repositories: whether one requires another, and which tag of the other its pin means."""

from collections.abc import Collection, Sequence
from functools import cache, partial
from typing import NamedTuple

from acdc_mcp.errors import UsageError
from acdc_mcp.history.api import as_usage_errors
from acdc_mcp.history.refs import Ref, split_version
from acdc_mcp.library.dependencies import Dependencies
from acdc_mcp.library.request import Request
from acdc_mcp.names import Name, SourceKind
from acdc_mcp.notes import ManifestsOnZoekt
from acdc_mcp.packages.ecosystem import loosely
from acdc_mcp.packages.listing import packages_in
from acdc_mcp.packages.manifests import Provided, Requirement
from acdc_mcp.packages.projects import ECOSYSTEMS
from acdc_mcp.printable import printable

_MOST_STAND_INS = 8
"""A process holds only a few more versions than this."""


class Link(NamedTuple):
    user: Name
    requirement: Requirement
    provider: Name
    package: Provided

    def __str__(self) -> str:
        """Such as `paylib 1.0`."""
        wanted = self.requirement
        text = f"{wanted.name} {wanted.version or wanted.range}".strip()
        return text if loosely(wanted.name) == loosely(self.package.name) else f"{text}, another major version"


class Links:
    """One call's. It remembers each link that was used, so that the call can start again with the pinned versions."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self.dependencies = Dependencies(request)
        self.stand_ins: dict[Name, Name] = {}
        """For a repository, the version of it that is to be read in its place."""
        self.libraries: Collection[Name] = ()
        """The sources whose code the call is about. A use of that in another source is marked with its pin."""
        self._used: dict[Link, None] = {}
        self._followed: set[Name] = set()
        self._astray: set[tuple[Name, Name]] = set()
        self._is_installed = cache(partial(_has_installed, request))
        self._known: dict[tuple[Name, Name], list[Link]] = {}

    def between(self, user: Name, path: str, provider: Name, its_path: str = "") -> Link | None:
        """The link for this file of the user, by its nearest manifest, and for that file of the provider."""
        if (user, provider) not in self._known:
            self._known[user, provider] = self._all_between(user, provider)

        def nearness(link: Link) -> tuple[int, int]:
            ours, theirs = link.requirement.folder, link.package.folder
            return len(theirs) if its_path.startswith(theirs) else -1, len(ours) if path.startswith(ours) else -1

        return max(self._known[user, provider], key=nearness, default=None)

    def _all_between(self, user: Name, provider: Name) -> list[Link]:
        entries = self._request.catalog().entries
        if remote := [each for each in (user, provider) if each in entries and entries[each].external]:
            if not any(isinstance(each, ManifestsOnZoekt) for each in self._request.budget.omissions):
                self._request.budget.omit(ManifestsOnZoekt.of(remote))
            return []
        required, offered = self.dependencies.required(user), self.dependencies.offered(provider)
        return [
            Link(user, each, provider, package) for package in offered for each in required.requirements(package.key)
        ]

    def use(self, user: Name, path: str, provider: Name, its_path: str) -> bool:
        """Records that a name led from one file to the other. Returns whether that is certainly where it leads."""
        if self._is_installed(user, path.rpartition("/")[0], provider):
            return True
        if link := self.between(user, path, provider, its_path):
            self._used[link] = None
        return link is not None and (user, provider) not in self._astray

    def pin_of(self, user: Name, path: str) -> str:
        links = (self.between(user, path, each) for each in self.libraries if each.base != user.base)
        pinned = (each for each in links if each and (each.requirement.version or each.requirement.range))
        return "" if user.is_package else "; ".join(str(each) for each in pinned)

    def follow(self, user: Name | None = None, *, is_strict: bool = False) -> bool:
        """Fetches the pinned versions for the links that were used, or for this user's. True if the call must restart.

        With `is_strict`, a link whose pin cannot be followed is only possible from then on.
        """
        before = len(self.stand_ins), len(self._astray)
        for used in list(self._used):
            is_wanted = user in (None, used.user) or used.user in self.stand_ins.values()
            if is_wanted and used.provider.kind is SourceKind.REPOSITORY and used.provider not in self._followed:
                self._followed.add(used.provider)
                # An application's lock file also settles what its libraries require.
                link = self.between(user, "", used.provider) if user and used.user != user else None
                version = self.pinned(link or used)
                if version is None and is_strict:
                    self._astray.add((used.user, used.provider))
                elif version and version != used.provider:
                    self.stand_ins[used.provider] = version
        return before != (len(self.stand_ins), len(self._astray))

    def pinned(self, link: Link, *, is_quiet: bool = False) -> Name | None:
        """The provider as the user gets it, made searchable. None if that is not to be had. A note says which."""
        budget = self._request.budget
        try:
            if len(self.stand_ins) >= _MOST_STAND_INS:
                raise UsageError(f"a call follows only {_MOST_STAND_INS} pins")
            version = self.version_for(link)
        except UsageError as error:
            reason = str(error).rstrip(".") or "it is not ready"
            note = (
                f"{link.user} requires {link}, but {reason}. {link.provider} was read as it is now, which may differ."
            )
            budget.omit(printable(note))
            return None
        if version != link.provider and not is_quiet:
            budget.omit(printable(f"{link.user} requires {link}, so it was read as of {version}."))
        return version

    def version_for(self, link: Link) -> Name:
        """A range without a lock means the newest tag in it. One that holds the newest of all means the provider."""
        wanted, ecosystem = link.requirement, link.requirement.ecosystem
        if not (wanted.version or wanted.range):
            return link.provider
        with as_usage_errors(()):
            timeline = self._request.timeline(self._request.catalog().entries[link.provider])
            refs = timeline.refs()
            tags = _releases(refs, link)
            if wanted.version:
                same = (ref for ref, version in tags if ecosystem.is_same_version(wanted.version, version))
                ref = next(same, None) or next((each for each in refs if each.name == wanted.version), None)
            else:
                tags = [each for each in tags if each[1].replace(".", "").isdigit()]
                tags.sort(key=lambda each: ecosystem.version_order(each[1]), reverse=True)
                ref = next((ref for ref, version in tags if ecosystem.allows(wanted.range, version)), None)
                if not tags or ref == tags[0][0]:
                    return link.provider
            if ref is None:
                raise UsageError("no tag was found for that")
            if ref.commit == timeline.head().commit:
                return link.provider
        return self._request.version(link.provider, ref.name)


def _releases(refs: Sequence[Ref], link: Link) -> list[tuple[Ref, str]]:
    """The package's tags, each with its version. In a monorepo, those that bear its name or folder come first."""
    names = {loosely(each.strip("/").rpartition("/")[2]) for each in (link.package.name, link.package.folder)} - {""}
    plain = {"", "v", "release", "rel", "version", loosely(link.provider.short)}
    tags = [(ref, *split_version(ref.name)) for ref in refs if ref.kind == "tag"]
    return [
        (ref, version)
        for wanted in (names, plain)
        for ref, series, version in tags
        if version and loosely(series.rpartition("/")[2]) in wanted
    ]


def _has_installed(request: Request, user: Name, folder: str, provider: Name) -> bool:
    """One workspace may be installed in another, by a link or as editable."""
    if provider.kind is not SourceKind.WORKSPACE:
        return False
    seen_from = packages_in(request.catalog().listings).visibility.seen_from
    seen = (seen_from(user, f"{folder}/", each.name).values() for each in ECOSYSTEMS)
    return any(place.source == provider for view in seen for places in view for place in places)
