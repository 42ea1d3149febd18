"""Reads and lists the files of one repository, at its indexed commit."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress

from rapidfuzz import fuzz, process

from acdc_mcp.errors import UsageError
from acdc_mcp.index.corpus import Corpus
from acdc_mcp.index.documents import Document
from acdc_mcp.names import Name
from acdc_mcp.printable import quoted
from acdc_mcp.search.scope import Scope, select

_MOST_NEAR = 5


@dataclass(frozen=True)
class Listed:
    path: str
    """A folder's ends in a slash."""
    doc: int | None = None
    files: int = 0
    """For a folder, at any depth."""


def _files(scope: Scope) -> Iterator[tuple[str, int]]:
    for shard in scope.corpus.shards:
        is_selected = scope.is_selected[shard.docs]
        if is_selected.any():
            numbered = zip(shard.segment.paths(), range(shard.docs.start, shard.docs.stop), strict=True)
            yield from compress(numbered, is_selected.tolist())


def file_at(corpus: Corpus, repo: Name, path: str) -> Document | None:
    for spelling in dict.fromkeys([path, path.strip().removeprefix("./")]):
        if (doc := corpus.doc_at(repo, spelling)) is not None:
            return corpus.document(doc)
    return None


def list_entries(corpus: Corpus, repo: Name, path: str) -> list[Listed]:
    """What is directly in a folder, folders first; or else every file that the path matches as a glob."""
    folder = re.sub(r"^\.(?:/|$)", "", path.strip()).strip("/")
    prefix = f"{folder}/" if folder else ""
    entries, sizes = [], Counter[str]()
    for inside, doc in _files(select(corpus, [repo])):
        if inside.startswith(prefix):
            if (slash := inside.find("/", len(prefix))) < 0:
                entries.append(Listed(inside, doc))
            else:
                sizes[inside[: slash + 1]] += 1
    if not entries and not sizes and re.search(r"[*?\[{,]|^!", path):
        entries = [Listed(*file) for file in _files(select(corpus, [repo], path=path.strip()))]
    if not entries and not sizes and path.strip("./"):
        raise _not_found(corpus, repo, path)
    folders = [Listed(name, files=size) for name, size in sorted(sizes.items())]
    return folders + sorted(entries, key=lambda entry: entry.path)


def _not_found(corpus: Corpus, repo: Name, path: str) -> UsageError:
    """An error that offers the paths of the same name, or else those spelled most alike."""
    paths = {inside for inside, _ in _files(select(corpus, [repo]))}
    paths |= {inside[: inside.rfind("/") + 1] for inside in paths if "/" in inside}
    wanted = path.strip().replace("\\", "/").rstrip("/")[-300:]
    ending = "/" + wanted.rpartition("/")[2].lower()
    namesakes = [each for each in paths if f"/{each}".rstrip("/").lower().endswith(ending)]
    if "/" not in wanted and not namesakes:
        names = {each: each.rstrip("/").rpartition("/")[2] for each in sorted(paths)}
        near = [
            key for _, _, key in process.extract(wanted, names, scorer=fuzz.ratio, limit=_MOST_NEAR, score_cutoff=60)
        ]
    else:
        cutoff = 0 if namesakes else 60
        found = process.extract(
            wanted, sorted(namesakes or paths), scorer=fuzz.ratio, limit=_MOST_NEAR, score_cutoff=cutoff
        )
        near = [each for each, _, _ in found]
    advice = (
        f"Near paths: {', '.join(near)}." if near else "Paths start at the repository's top; list_files shows them."
    )
    return UsageError(f"Not found in {repo}: {quoted(path, 200)}. {advice}")
