"""The first tag that holds each of some commits."""

from collections.abc import Collection, Sequence

from acdc_mcp.history.objects import Objects
from acdc_mcp.history.refs import Ref, newest_first

_CLOCK_SKEW = 30 * 24 * 3600
"""How much older than its ancestor a tagged commit may claim to be. `git describe --contains` allows one day."""


def first_tags(objects: Objects, refs: Sequence[Ref], project: str, commits: Collection[str]) -> dict[str, str]:
    """Of the tags that hold a commit, the one on the oldest commit. A commit that no tag holds is left out.

    One walk serves all. It meets each commit after all of its children, and hands down the last tag that it has met
    on any way there. So it remembers only its frontier, however long the history is.
    """
    names = _names_by_commit([ref for ref in refs if ref.kind == "tag"], project)
    found: dict[str, str] = {}
    waiting = {commit.encode() for commit in commits}
    frontier: dict[bytes, tuple[int, str]] = {}
    if not names or not waiting:
        return found
    tips = _tips(objects, [*map(bytes.decode, names), *commits], commits)
    with objects.stream("rev-list", "--date-order", "--parents", "--ignore-missing", "--stdin", request=tips) as lines:
        for place, line in enumerate(lines):
            commit, *parents = line.split()
            tag = frontier.pop(commit, None)
            if commit in names:
                tag = (place, names[commit])
            if tag:
                for parent in parents:
                    frontier[parent] = max(tag, frontier.get(parent, tag))
            if commit in waiting:
                waiting.remove(commit)
                if tag:
                    found[commit.decode()] = tag[1]
                if not waiting:
                    break
    return found


def _tips(objects: Objects, tips: Sequence[str], wanted: Collection[str]) -> list[str]:
    """Negates the tags that are too old to hold a wanted commit, or git would read all of history before it began."""
    words = objects.run("rev-list", "--no-walk", "--timestamp", "--ignore-missing", "--stdin", request=tips).split()
    times = {commit.decode(): int(time) for time, commit in zip(words[::2], words[1::2], strict=True)}
    cutoff = min(times.get(each, 0) for each in wanted) - _CLOCK_SKEW
    return [commit if time >= cutoff else f"^{commit}" for commit, time in times.items()]


def _names_by_commit(tags: Sequence[Ref], project: str) -> dict[bytes, str]:
    """Of several tags on one commit, the project's own version is the one to name."""
    names = {tag.commit.encode(): tag.name for tag in tags}
    shared = [tag for tag in tags if names[tag.commit.encode()] != tag.name]
    crowded = {tag.commit for tag in shared}
    ordered = newest_first([tag for tag in tags if tag.commit in crowded], project)
    return names | {tag.commit.encode(): tag.name for tag in reversed(ordered)}
