"""Which own repositories provide a package, and which require it."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from acdc_mcp.errors import UsageError
from acdc_mcp.index import analysis
from acdc_mcp.index.corpus import Docs
from acdc_mcp.index.documents import FileKind
from acdc_mcp.index.snapshot import Snapshot
from acdc_mcp.index.term_lookup import postings_of
from acdc_mcp.index.vocabulary import Field
from acdc_mcp.languages import language_named, language_of
from acdc_mcp.library.request import Request
from acdc_mcp.library.selection import Selector
from acdc_mcp.names import Name
from acdc_mcp.notes import ManifestsOnZoekt
from acdc_mcp.packages.ecosystem import Ecosystem, loosely
from acdc_mcp.packages.manifests import Manifests, Provided, Requirement
from acdc_mcp.packages.projects import ECOSYSTEMS
from acdc_mcp.packages.survey import MOST_METADATA_BYTES, MetadataError
from acdc_mcp.printable import printable, some
from acdc_mcp.syntax.blanking import only_code

_manifests: WeakKeyDictionary[Snapshot, Manifests] = WeakKeyDictionary()
"""Each depends on its snapshot alone, so all calls share it, whatever else they may see."""


class Dependant(NamedTuple):
    source: Name
    requirements: list[Requirement]
    through: str = ""
    """Where it has no lock file: the package of another own repository that brings these requirements."""


class Dependencies:
    """One call's view. It reads only the sources that a question leads to."""

    def __init__(self, request: Request) -> None:
        self._request = request

    @cached_property
    def own(self) -> tuple[Name, ...]:
        return Selector(self._request.catalog().entries).several("").names

    def provided(self, source: Name) -> list[Provided]:
        manifests = self._kept(source)
        return manifests.read_provided(*self._files(source)) if manifests.provided is None else manifests.provided

    def required(self, source: Name) -> Manifests:
        if not (manifests := self._kept(source)).is_read:
            manifests.read_required(*self._files(source))
        return manifests

    def offered(self, source: Name) -> list[Provided]:
        """What it provides. Code that no manifest names is taken to be a package of the repository's name."""
        named, names = self.provided(source), (source.short, source.base)
        return [*named, *(Provided(each, name, "") for each in self._kept(source).unnamed for name in names)]

    def providers(self, ecosystem: Ecosystem, name: str) -> list[tuple[Name, Provided]]:
        key, holding = ecosystem.key(name), self._sources_holding(name)
        sources = [each for each in self.own if each in holding or loosely(each.short) == loosely(name)]
        return [(each, it) for each in self._in_time(sources) for it in self.offered(each) if it.key == key]

    def named(self, typed: str) -> list[Name]:
        ending = f"/{typed.lower()}"
        return [each for each in self.own if f"/{each.base}".lower().endswith(ending)]

    def packages_named(self, typed: str, sources: Collection[Name]) -> dict[str, str]:
        """The names by their keys: a package in any ecosystem, and those that a repository of that name provides."""
        prefix, _, name = typed.partition("/") if typed.startswith("pkg:") else ("", "", typed)
        found = {each.key(name): name for each in ECOSYSTEMS if each.requires and prefix in ("", f"pkg:{each.name}")}
        for source in self.named(typed):
            found |= {each.key: each.name for each in self.provided(source)}
        holding = [self.required(each) for each in self._in_time(self._candidates(found.values(), sources))]
        if not any(each.requirements(key) for each in holding for key in found):  # `cobra` for its whole path
            declared = (item for each in holding for item in each.declared.items())
            found |= {key: its[0].name for key, its in declared if key.endswith(f"/{loosely(name)}")}
        return found

    def dependants(self, packages: dict[str, str], sources: Collection[Name]) -> list[Dependant]:
        """Those among the sources that require one of these packages, the direct ones first."""
        found: dict[Name, Dependant] = {}
        candidates = self._candidates(packages.values(), dict.fromkeys([*self.own, *sorted(sources)]))
        for source in self._in_time(candidates):
            if its := [each for key in packages for each in self.required(source).requirements(key)]:
                found[source] = Dependant(source, its)
        self._add_unlocked(found)
        self._note_unknown([each for each in candidates if each in sources], sources)
        listed = [each for each in found.values() if each.source in sources]
        return sorted(listed, key=lambda each: (bool(each.through) or not each.requirements[0].is_direct, each.source))

    def _add_unlocked(self, found: dict[Name, Dependant]) -> None:
        """A repository with no lock file gets all that the own packages which it requires pass on."""
        newest = list(found.values())
        while newest:
            passed = {
                package.key: (package, each)
                for dependant in newest
                for each in dependant.requirements
                if each.is_passed_on and not each.ecosystem.lists_indirect
                for package in self.provided(dependant.source)
                if package.ecosystem is each.ecosystem and package.folder == each.folder
            }
            newest = []
            others = [each for each in self.own if each not in found] if passed else []
            for source in self._in_time(self._candidates((each.name for each, _ in passed.values()), others)):
                manifests = self.required(source)
                for way in (
                    each for key in manifests.declared.keys() & passed.keys() for each in manifests.declared[key]
                ):
                    if source not in found and not manifests.is_locked(way.ecosystem):
                        package, its = passed[way.key]
                        brought = way._replace(name=its.name, range=its.range, version="", is_direct=False)
                        found[source] = Dependant(source, [brought], package.name)
                        newest.append(found[source])

    def _note_unknown(self, read: Iterable[Name], sources: Iterable[Name]) -> None:
        budget, entries = self._request.budget, self._request.catalog().entries
        if unread := [f"{each}: {path} ({why})" for each in read for path, why in self._kept(each).unread.items()]:
            budget.omit(printable(f"What these files require is not known: {some(unread, 5)}."))
        if remote := [each for each in sources if entries[each].external]:
            budget.omit(ManifestsOnZoekt.of(remote))

    def modules(self, ecosystem: Ecosystem, name: str) -> list[str]:
        """What its imports start with, by its source where an own repository provides it."""
        paths: list[str] = []
        for source, package in self.providers(ecosystem, name)[:1]:
            inside = (each for each in self._files(source)[0] if each.startswith(package.folder))
            paths = [each.removeprefix(package.folder) for each in inside]
        return sorted(ecosystem.modules(name, paths))

    def importing_files(self, source: Name, ecosystem: Ecosystem, modules: list[str]) -> list[str]:
        """The paths of the files whose own lines import one of the modules."""
        known, corpus = self._kept(source).importers, self._request.catalog().corpus
        pattern = ecosystem.import_pattern.replace("%s", "|".join(map(re.escape, modules)))
        if pattern not in known:
            endings, found = tuple(f".{each}" for each in ecosystem.extensions.split()), []
            holding = set(self._docs_holding(modules).tolist())
            for path, doc in corpus.paths_in(source).items():
                if doc in holding and path.endswith(endings) and _imports(pattern, path, corpus.document(doc).text):
                    found.append(path)
            known[pattern] = found
        return known[pattern]

    def _kept(self, source: Name) -> Manifests:
        snapshot = self._request.catalog().corpus.snapshots.get(source)
        return _manifests.setdefault(snapshot, Manifests()) if snapshot else Manifests()

    def _files(self, source: Name) -> tuple[Collection[str], "partial[bytes]"]:
        docs = self._request.catalog().corpus.paths_in(source, with_skipped=True)
        return docs, partial(self._read, source, docs)

    def _read(self, source: Name, docs: dict[str, int], path: str) -> bytes:
        catalog = self._request.catalog()
        document = catalog.corpus.document(docs[path])
        if catalog.corpus.is_searchable[docs[path]]:
            return document.text
        if document.size > MOST_METADATA_BYTES:
            raise MetadataError(f"it is over {MOST_METADATA_BYTES >> 20} MB")
        if document.kind is FileKind.TOO_LARGE:
            with suppress(UsageError), self._request.open_path(source, path) as stream:
                return stream.read(MOST_METADATA_BYTES)
        raise MetadataError("its text is not here")

    def _in_time(self, sources: Iterable[Name]) -> Iterator[Name]:
        """What has been read is kept, so a call that runs out of time gets further when it is repeated."""
        for source in sources:
            if self._request.budget.is_spent():
                return
            yield source

    def _candidates(self, names: Iterable[str], sources: Iterable[Name]) -> list[Name]:
        """Those that hold one of the names, or have a file whose text is not in the index, as a large lock file."""
        corpus = self._request.catalog().corpus
        holding = self._sources_holding(*names) | self._sources_of(np.flatnonzero(corpus.kinds == FileKind.TOO_LARGE))
        return [each for each in sources if each in holding]

    def _sources_holding(self, *names: str) -> set[Name]:
        return self._sources_of(self._docs_holding(names))

    def _sources_of(self, docs: Docs) -> set[Name]:
        corpus = self._request.catalog().corpus
        return {corpus.names[each] for each in np.unique(corpus.name_numbers[docs[corpus.is_listed[docs]]]).tolist()}

    def _docs_holding(self, names: Iterable[str]) -> Docs:
        """A name may be written with dashes or with underscores, and the index takes only the second for one word."""
        spellings = {each for name in names for each in (loosely(name), loosely(name).replace("-", "_"), name)}
        words = {analysis.fold(max(analysis.words(each.encode()), key=len, default=b"")) for each in spellings}
        shards = self._request.catalog().corpus.shards
        return np.concatenate([np.zeros(0, np.intp), *(postings_of(shards, Field.WORD, it).docs for it in words if it)])


def _imports(pattern: str, path: str, text: bytes) -> bool:
    """A line in a comment or a docstring is blank in the code."""
    starts = [found.end() - len(found[0].lstrip()) for found in re.finditer(pattern.encode(), text)]
    code = only_code(language_named(language_of(path)).tokens, text) if starts else b""
    return any(code[start] != ord(" ") for start in starts)
