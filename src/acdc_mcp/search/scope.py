"""The files that one search may return."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from acdc_mcp.index.corpus import Corpus, DocMask, Docs, Shard
from acdc_mcp.index.documents import Content
from acdc_mcp.search.filters import PathRule, extension_endings, path_rules

_REMEMBERED = 8


@dataclass(frozen=True, eq=False)
class Scope:
    corpus: Corpus
    is_selected: DocMask
    """Passes the filters. Skipped files are among these."""
    has_index: bool
    """Whether any of the repositories that were asked for has one."""
    filter_text: str
    """The `path` and `extension` arguments, which tell ranking what kind of file was asked for."""

    @cached_property
    def mask(self) -> DocMask:
        return self.is_selected & self.corpus.is_searchable

    @cached_property
    def size(self) -> int:
        return int(np.count_nonzero(self.mask))

    @cached_property
    def size_limit(self) -> int:
        """The lowest in force. An index keeps its own until the sync after the setting is raised."""
        repos = {shard.repo for shard in shards_with(self.corpus.shards, self.is_selected)}
        return min([self.corpus.max_file_size, *(self.corpus.generations[r].manifest.max_file_size for r in repos)])

    @cached_property
    def shards(self) -> list[Shard]:
        return shards_with(self.corpus.shards, self.mask)

    @cached_property
    def relative_lengths(self) -> NDArray[np.float32]:
        """Each file's length over the average. Only live files count, so an updated index scores as a fresh one."""
        total = float(self.corpus.lengths[self.mask].sum(dtype=np.float64))
        return self.corpus.lengths * np.float32(self.size / max(total, 1))

    @cached_property
    def _repos_by_word(self) -> dict[str, list[str]]:
        """The repositories, by the last part of their names."""
        found: dict[str, list[str]] = {}
        for repo in dict.fromkeys(shard.repo for shard in self.shards):
            found.setdefault(_as_word(repo.partition("@")[0].rpartition("/")[2]), []).append(repo)
        return found

    def is_in_repo_named(self, word: str, docs: Docs) -> NDArray[np.bool_]:
        is_inside = np.zeros(len(docs), np.bool_)
        for repo in self._repos_by_word.get(_as_word(word), ()):
            span = self.corpus.docs_of_repo[repo]
            is_inside |= (span.start <= docs) & (docs < span.stop)
        return is_inside

    def has_repo_named(self, word: str) -> bool:
        return _as_word(word) in self._repos_by_word

    def count(self, content: Content) -> int:
        return int(np.count_nonzero(self.is_selected & (self.corpus.contents == content)))


def _as_word(name: str) -> str:
    return name.lower().replace("_", "-")


def shards_with(shards: Sequence[Shard], marks: NDArray[np.bool_] | NDArray[np.uint8]) -> list[Shard]:
    """The shards in which some file is marked."""
    edges = np.flatnonzero(marks).searchsorted([(shard.docs.start, shard.docs.stop) for shard in shards])
    return list(compress(shards, (edges[:, 0] < edges[:, 1]).tolist())) if shards else []


class Scopes:
    """Remembers the last few scopes of the current corpus, since an agent repeats its filters."""

    def __init__(self) -> None:
        self._recent: dict[tuple[tuple[str, ...], str, str], Scope] = {}
        self._lock = threading.Lock()

    def get(self, corpus: Corpus, repos: Sequence[str], extension: str = "", path: str = "") -> Scope:
        key = (tuple(repos), extension, path)
        with self._lock:
            self._recent = {known: scope for known, scope in self._recent.items() if scope.corpus is corpus}
            scope = self._recent.pop(key, None)
        scope = scope or select(corpus, repos, extension, path)
        with self._lock:
            self._recent = dict([*self._recent.items(), (key, scope)][-_REMEMBERED:])
        return scope


def select(corpus: Corpus, repos: Sequence[str], extension: str = "", path: str = "") -> Scope:
    endings, rules, wanted = extension_endings(extension), path_rules(path), set(repos)
    is_selected = np.zeros(len(corpus), np.bool_)
    for shard in corpus.shards:
        if shard.repo in wanted:
            is_selected[shard.docs] = _passing(shard, endings, rules) if endings or rules else True
    asked_for = " ".join([extension, *(item for item in path.split(",") if not item.strip().startswith("!"))])
    return Scope(corpus, is_selected & corpus.is_listed, not wanted.isdisjoint(corpus.generations), asked_for)


def _passing(shard: Shard, endings: tuple[str, ...], rules: list[PathRule]) -> NDArray[np.bool_]:
    paths = shard.segment.paths()
    passes = np.full(len(paths), all(rule.excludes for rule in rules))
    for rule in sorted(rules, key=lambda rule: rule.excludes):
        if shard.segment.paths_hold(rule.literal):
            passes[
                [doc for doc, path in enumerate(paths) if rule.literal in path and rule.matches(path)]
            ] = not rule.excludes
    if endings:
        passes &= np.array([f"/{path}".lower().endswith(endings) for path in paths])
    return passes
