"""Branches and tags: their order, and which of them a caller means."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from acdc_mcp.errors import UsageError
from acdc_mcp.printable import printable, quoted, some

_MOST_NEAR = 8
_FOLDERS: dict[str, Literal["tag", "branch"]] = {
    "refs/tags/": "tag",
    "refs/heads/": "branch",
    "refs/remotes/": "branch",
}
_NUMBER = r"(?P<version>\d+(?:[._]\d+)+.*|\d+)"
_SEPARATED = re.compile(rf"(?:(?P<series>.*?)[-_/@ ])??(?:v\.?)?{_NUMBER}")
_JOINED = re.compile(rf"(?P<series>[a-z]+){_NUMBER}")
_PLAIN_SERIES = ("", "r", "rel", "release", "releases", "version")
_NOT_EARLY = re.compile(r"$|\+|[-.]?(?:post|p\d|patch|final|release|ga\b)")
_STAGES = {"dev": "0", "snapshot": "0", "a": "alpha", "b": "beta", "c": "rc"}


class Ref(NamedTuple):
    name: str
    kind: Literal["tag", "branch", "commit"]
    commit: str
    full_name: str = ""
    """What git calls it, such as `refs/tags/v1`."""

    @classmethod
    def of_commit(cls, commit: str) -> "Ref":
        return cls(commit[:12], "commit", commit)


def refs_in(listing: Mapping[str, str]) -> list[Ref]:
    """The branches and tags among git's full names. A name that is both keeps its full form."""
    refs = [
        Ref(printable(full_name.removeprefix(folder)), kind, commit, full_name)
        for full_name, commit in listing.items()
        for folder, kind in _FOLDERS.items()
        if full_name.startswith(folder)
    ]
    tags = {ref.name: ref.commit for ref in refs if ref.kind == "tag"}
    duplicates = {ref.name for ref in refs if tags.get(ref.name, ref.commit) != ref.commit}
    return [ref._replace(name=printable(ref.full_name)) if ref.name in duplicates else ref for ref in refs]


def split_version(name: str) -> tuple[str, str]:
    """`tokio-util-0.7.1` gives its series, `tokio-util`, and its version, `0.7.1`. Both are empty if it has none."""
    match = _SEPARATED.fullmatch(name.lower()) or _JOINED.fullmatch(name.lower())
    return (match["series"] or "", match["version"].replace("_", ".")) if match else ("", "")


def version_order(version: str) -> tuple[list[int], bool, list[tuple[str, int]]]:
    """Sorts oldest first, with a release after its previews."""
    numbers = re.match(r"[\d.]*\d|", version)
    assert numbers
    suffix = version[numbers.end() :].lower()
    steps = [
        (_STAGES.get(word, word), int(number or 0)) for word, number in re.findall(r"(?=\w)([a-z]*)\.?(\d*)", suffix)
    ]
    return [int(part) for part in re.findall(r"\d+", numbers[0])], bool(_NOT_EARLY.match(suffix)), steps


def newest_first(refs: Iterable[Ref], project: str) -> list[Ref]:
    """The project's own versions, then the branches, then each other series of a monorepo, and last the other tags."""

    def group(ref: Ref) -> tuple[int, str]:
        series, version = split_version(ref.name)
        if ref.kind == "branch":
            return (2, "") if version else (1, "")
        if not version:
            return 4, ""
        return (0, "") if _is_own(series, project) else (3, series)

    by_version = sorted(sorted(refs), key=lambda ref: version_order(split_version(ref.name)[1]), reverse=True)
    return sorted(by_version, key=group)


def find_ref(refs: Sequence[Ref], wanted: str, project: str) -> Ref | None:
    """The ref of that name, or else the tag that spells that version, or else a remote's branch of that name.

    Raises UsageError if several do.
    """
    spellings = (wanted, f"refs/{wanted}", *(folder + wanted for folder in _FOLDERS))
    found = (
        [ref for ref in refs if ref.name == wanted or ref.full_name in spellings]
        or [ref for ref in refs if ref.kind == "branch" and f"origin/{ref.name}" == wanted]
        or _tags_of_version(refs, wanted, project)
        or remote_branches(refs, wanted)
    )
    if len({ref.commit for ref in found}) > 1:
        names = some([ref.name for ref in found], _MOST_NEAR)
        raise UsageError(f"{quoted(wanted)} is ambiguous. Name one of: {names}.")
    return min(found, key=lambda ref: (ref.kind != "tag", len(ref.name)), default=None)


def remote_branches(refs: Sequence[Ref], branch: str) -> list[Ref]:
    """A checkout's copies of the branch on its remotes. That of `origin` stands alone, if there is one."""
    copies = [ref for ref in refs if ref.full_name.startswith("refs/remotes/") and ref.name.partition("/")[2] == branch]
    return [ref for ref in copies if ref.name == f"origin/{branch}"] or copies


def _tags_of_version(refs: Sequence[Ref], wanted: str, project: str) -> list[Ref]:
    series, version = split_version(wanted)
    if not version:
        return []
    tags = [(ref, *split_version(ref.name)) for ref in refs if ref.kind == "tag"]
    same = [(ref, its_series) for ref, its_series, its_version in tags if its_version == version]
    if not _is_own(series, project):
        return [ref for ref, its_series in same if f"/{its_series}".endswith(f"/{series}")]
    # Where a project tags its own releases, the same number on another of its packages is not what was meant.
    has_own = any(its_version and _is_own(its_series, project) for _, its_series, its_version in tags)
    return [ref for ref, its_series in same if _is_own(its_series, project) or not (has_own or series)]


def _is_own(series: str, project: str) -> bool:
    return series in _PLAIN_SERIES or series.rpartition("/")[2].replace("_", "-") == project.lower().replace("_", "-")


def near_refs(refs: Sequence[Ref], wanted: str, project: str) -> list[str]:
    """For a version: the same one in other series, and its neighbours. Otherwise the names spelled most alike."""
    series, version = split_version(wanted)
    near: list[str] = []
    if version:
        tags = [(ref.name, *split_version(ref.name)) for ref in newest_first(refs, project)]
        near = [name for name, _, its_version in tags if its_version == version][: _MOST_NEAR // 2]
        line = [
            (name, its_version)
            for name, its_series, its_version in tags
            if its_version and (_is_own(its_series, project) if _is_own(series, project) else its_series == series)
        ]
        line.sort(key=lambda tag: version_order(tag[1]))
        place = sum(version_order(its_version) < version_order(version) for _, its_version in line)
        near += [name for name, _ in line[max(0, place - 2) : place + 3]]
    if len(near) < 3:
        import rapidfuzz

        alike = rapidfuzz.process.extract(wanted[:200], [ref.name for ref in refs], processor=str.lower)
        near += [name for name, _, _ in alike]
    return list(dict.fromkeys(near))[:_MOST_NEAR]
