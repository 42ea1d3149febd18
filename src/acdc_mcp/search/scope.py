"""The files that one search may return."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import field, replace
from functools import cached_property, partial
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from acdc_mcp.index.corpus import Corpus, DocMask, Docs, Shard, shards_with
from acdc_mcp.index.documents import FileKind
from acdc_mcp.index.postings import ALL_ZONES, Zones
from acdc_mcp.index.roles import roles_of
from acdc_mcp.names import Name
from acdc_mcp.records import Record
from acdc_mcp.search.duplicates import Duplicates
from acdc_mcp.search.filters import PathRule, extension_endings, path_rules
from acdc_mcp.search.weights import FACTORS, role_factors

_BINARY_NAME = re.compile(
    r"\.(?:png|jpe?g|gif|webp|ico|icns|bmp|tiff?|psd|avif|heic|mp[34]|mov|webm|wav|ogg|flac|pdf|[to]tf|woff2?|zip|t?gz"
    r"|bz2|xz|zst|7z|jar|whl|exe|dll|so(?:\.[0-9]+)*|dylib|[ao]|lib|rlib|pdb|pyd|node|wasm|class|pyc|docx|xlsx|pptx"
    r"|sqlite3?|parquet|npy|npz|pkl|pickle|h5|onnx|pt|safetensors|bin)$",
    re.IGNORECASE,
)


class ExternalStatistics(NamedTuple):
    """What an external index holds beyond the files that were fetched, so that rare terms still count as rare."""

    files: int
    files_by_term: Mapping[bytes, int]
    is_fetched: DocMask
    was_searched: bool
    """False if none of its servers answered."""


class Scope(Record, eq=False):
    """No cached property holds the scope itself: that cycle would keep a replaced index until a full collection."""

    corpus: Corpus
    is_selected: DocMask
    """Which files pass the filters, whether or not their text is in the index."""
    has_index: bool
    """Whether any of the repositories that were asked for has an index."""
    filters: tuple[str, ...]
    """The items of the `path` and `extension` arguments."""
    is_joined: DocMask | None = None
    """The files of the packages that were not asked for, and only join in. None if there are none."""
    has_only_joined: bool = False
    external: ExternalStatistics | None = None
    provided: Mapping[str, int] = field(default_factory=dict)
    """For a path in a package that is not installed, the file of the own repository that provides it."""

    @property
    def own(self) -> "Scope":
        """This scope without the installed packages that are in it only because no `repo` was named."""
        return self if self.is_joined is None else self._own

    @cached_property
    def _own(self) -> "Scope":
        assert self.is_joined is not None
        return replace(self, is_selected=self.is_selected & ~self.is_joined, is_joined=None)

    @cached_property
    def joined(self) -> "Scope | None":
        if self.is_joined is None:
            return None
        return replace(self, is_selected=self.is_selected & self.is_joined, is_joined=None, has_only_joined=True)

    @property
    def without_standard_libraries(self) -> "Scope":
        """Without those that only join in. It is this very scope if there are none."""
        return self._without_standard_libraries or self

    @cached_property
    def _without_standard_libraries(self) -> "Scope | None":
        libraries = {name for name in self.corpus.names if name.is_standard_library}
        if self.is_joined is None or not libraries:
            return None
        return replace(self, is_selected=self.is_selected & ~(self.is_joined & self.corpus.files_of(libraries)))

    @cached_property
    def _factors_by_source(self) -> NDArray[np.float32]:
        names, snapshots = self.corpus.names, self.corpus.snapshots
        factors = np.ones(len(names), np.float32)
        factors[[snapshots[name].is_indirect for name in names]] = FACTORS["indirect"]
        factors[[name.is_standard_library for name in names]] = FACTORS["standard_library"]
        return factors

    def dependency_factors(self, docs: Docs) -> NDArray[np.float32]:
        """What puts direct dependencies before indirect ones, and those before standard libraries."""
        if self._factors_by_source.min(initial=1) == 1:
            return np.ones(len(docs), np.float32)
        return self._factors_by_source.take(self.corpus.name_numbers.take(docs))

    def nearest(self, docs: list[int]) -> list[int]:
        """Of these files, those whose source is nearest to the project: see `dependency_factors`."""
        factors = self.dependency_factors(np.array(docs, np.intp))
        return list(compress(docs, factors == factors.max(initial=0)))

    @cached_property
    def mask(self) -> DocMask:
        return self.is_selected & self.corpus.is_searchable

    @cached_property
    def all_zones(self) -> Zones:
        return np.where(self.mask, np.uint8(ALL_ZONES), np.uint8(0))

    @cached_property
    def duplicates(self) -> Duplicates:
        return Duplicates(self.corpus, self.mask)

    @property
    def without_duplicates(self) -> "Scope":
        """With one of each file that several versions hold. It is this very scope if there are none."""
        return self._without_duplicates or self

    @cached_property
    def _without_duplicates(self) -> "Scope | None":
        if not self.duplicates.is_repeat.any():
            return None
        return replace(self, is_selected=self.is_selected & ~self.duplicates.is_repeat)

    @cached_property
    def size(self) -> int:
        return int(np.count_nonzero(self.mask))

    @cached_property
    def size_limit(self) -> int:
        """The lowest in force. An index keeps its own until the sync after the setting is raised."""
        limits = (self.corpus.snapshots[name].max_file_size for name in self.names)
        return min([self.corpus.max_file_size, *limits])

    def role_factors(self, asked_for: int, docs: Docs) -> NDArray[np.float32]:
        """What these files' scores are multiplied by, for their roles."""
        return role_factors(asked_for).take(self.corpus.roles.take(docs))

    @cached_property
    def names(self) -> list[Name]:
        """The sources that have a selected file."""
        return self.names_among(self.is_selected)

    def names_among(self, docs: Docs | DocMask) -> list[Name]:
        """The sources that these files are in."""
        counts = np.bincount(self.corpus.name_numbers[docs])
        return [self.corpus.names[number] for number in np.flatnonzero(counts).tolist()]

    @cached_property
    def shards(self) -> list[Shard]:
        return shards_with(self.corpus.shards, self.mask)

    @cached_property
    def _selected_shards(self) -> list[Shard]:
        return shards_with(self.corpus.shards, self.is_selected)

    @cached_property
    def relative_lengths(self) -> NDArray[np.float32]:
        """Each file's length over the average. Only live files count, so an updated index scores as a fresh one."""
        total = float(self.corpus.lengths[self.mask].sum(dtype=np.float64))
        return self.corpus.lengths * np.float32(self.size / max(total, 1))

    @cached_property
    def _repos_by_word(self) -> dict[str, list[int]]:
        """The repositories' numbers, by the last part of their names."""
        found: dict[str, list[int]] = {}
        for number in np.flatnonzero(np.bincount(self.corpus.name_numbers[self.mask])).tolist():
            found.setdefault(_as_word(self.corpus.names[number].short), []).append(number)
        return found

    def is_in_repo_named(self, word: str, docs: Docs) -> NDArray[np.bool_]:
        is_named = np.zeros(len(self.corpus.names), np.bool_)
        is_named[self._repos_by_word.get(_as_word(word), [])] = True
        return is_named.take(self.corpus.name_numbers.take(docs))

    def has_repo_named(self, word: str) -> bool:
        return _as_word(word) in self._repos_by_word

    def files(self) -> Iterator[tuple[str, int]]:
        """The path and number of each selected file, skipped ones included."""
        for shard in self._selected_shards:
            numbered = zip(shard.segment.paths(), range(shard.docs.start, shard.docs.stop), strict=True)
            yield from compress(numbered, self.is_selected[shard.docs].tolist())

    def docs_at(self, paths: Collection[str]) -> list[int]:
        shards = self._selected_shards
        docs = (shard.docs.start + doc for path in paths for shard in shards for doc in shard.segment.docs_at(path))
        return [doc for doc in docs if self.is_selected[doc]]

    def docs_ending(self, ending: str) -> list[int]:
        """The files whose paths are this, or end with it after a slash. Skipped ones are included."""
        docs = (shard.docs.start + doc for shard in self._selected_shards for doc in shard.segment.docs_ending(ending))
        return [doc for doc in docs if self.is_selected[doc]]

    def docs_with_in_path(self, text: str) -> list[int]:
        shards = (each for each in self.shards if each.segment.paths_hold(text))
        numbered = (each for shard in shards for each in enumerate(shard.segment.paths(), shard.docs.start))
        return [doc for doc, path in numbered if text in path and self.mask[doc]]

    @cached_property
    def large_texts(self) -> dict[int, str]:
        """The paths of the files over the size limit, ordinary source first. Only names tell the binary ones."""
        paths = {doc: self.corpus.path(doc) for doc in self.of_kind(FileKind.TOO_LARGE).tolist()}
        docs = [doc for doc, path in paths.items() if not _BINARY_NAME.search(path)]
        return {doc: paths[doc] for doc in sorted(docs, key=lambda it: (roles_of(paths[it], b"") != 0, self.label(it)))}

    @cached_property
    def unreadable(self) -> tuple[str, ...]:
        return self.paths_of(self.of_kind(FileKind.UNREADABLE))

    def paths_of(self, docs: Docs) -> tuple[str, ...]:
        """Sorted, so that a note does not depend on how the index came about."""
        return tuple(sorted(map(self.label, docs.tolist())))

    def label(self, doc: int) -> str:
        """A file's path, which among several sources follows the name of its own."""
        return ": ".join(self.corpus.address(doc)) if len(self.own.names) > 1 else self.corpus.path(doc)

    def of_kind(self, kind: FileKind) -> Docs:
        return np.flatnonzero(self.is_selected & (self.corpus.kinds == int(kind)))


def _as_word(name: str) -> str:
    return name.lower().replace("_", "-")


def select(
    corpus: Corpus, names: Collection[Name], extension: str = "", path: str = "", joined: Collection[Name] = ()
) -> Scope:
    wanted = {*names, *joined}
    is_selected = corpus.files_of(wanted)
    if extension or path:
        shards = shards_with(corpus.shards, is_selected)
        exists = partial(_exists, shards, is_selected)
        endings, rules = extension_endings(extension), path_rules(path, exists)
        for shard in shards:
            is_selected[shard.docs] &= _passing(shard, endings, rules)
    filters = tuple(item.strip() for item in (extension, *path.split(",")) if item.strip())
    is_joined = corpus.files_of(set(joined)) if joined else None
    return Scope(corpus, is_selected, not wanted.isdisjoint(corpus.snapshots), filters, is_joined)


def _exists(shards: list[Shard], is_selected: DocMask, text: str) -> bool:
    holding = (shard for shard in shards if shard.segment.paths_hold(text))
    return any(text in path for shard in holding for path in compress(shard.segment.paths(), is_selected[shard.docs]))


def _passing(shard: Shard, endings: tuple[str, ...], rules: list[PathRule]) -> NDArray[np.bool_]:
    paths = shard.segment.paths()
    passes = np.full(len(paths), all(rule.excludes for rule in rules))
    for rule in sorted(rules, key=lambda rule: rule.excludes):
        if shard.segment.paths_hold(rule.literal):
            docs = [doc for doc, path in enumerate(paths) if rule.literal in path and rule.matches(path)]
            passes[docs] = not rule.excludes
    if endings:
        passes &= np.array([f"/{path}".lower().endswith(endings) for path in paths])
    return passes
