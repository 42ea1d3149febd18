"""An npm package often holds its code several times: as CommonJS, as an ES module, as `.d.ts` files and as source.

This picks the build that the user's project imports, by the entry points in the package's `package.json`.
"""

import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from acdc_mcp.index.corpus import Corpus
from acdc_mcp.index.snapshot import Snapshot
from acdc_mcp.names import Name, SourceKind
from acdc_mcp.packages.projects import ecosystem_of

_BUILD_FOLDER = re.compile(
    r"_?(?:dist|build|lib|out|src|source|bundles?|cjs|commonjs|mjs|f?esm?\d*|esnext|module|umd|node|browser|modern"
    r"|legacy|dts|types|typings|ts\d[\d.]*)(?:[-_]\w+)?"
)
_ENDING = re.compile(
    r"(?:-(?=[\w-]{0,7}[A-Z])[\w-]{8})?"  # a bundler's hash
    r"(?:[.-](?:d|min|cjs|esm?|umd|legacy|browser|dev|development|prod|production))*\.[cm]?[jt]sx?(?:\.map)?$"
)


class _File(NamedTuple):
    build_folders: tuple[str, ...]
    module: str
    """The rest of the path, which is the same in every build."""
    ending: str

    @property
    def is_typed(self) -> bool:
        return ".d." in self.ending


def in_imported_build(corpus: Corpus, docs: Sequence[int], *, typed: bool) -> list[int]:
    """Takes files that define one name, and keeps of each npm package those of one build, in their order.

    With `typed` that is the build of declarations, which has whole signatures. Otherwise it is one that has bodies.
    """
    files = _files(corpus, docs)
    by_package: dict[Name, list[int]] = {}
    for doc in files:
        by_package.setdefault(corpus.name_of(doc), []).append(doc)
    copies: set[int] = set()
    for group in by_package.values():
        best = files[_preferred(corpus, group, typed)]
        copies.update(doc for doc in group if files[doc]._replace(module=best.module) != best)
    return [doc for doc in docs if doc not in copies]


def builds_of_one_module(corpus: Corpus, docs: Sequence[int], *, typed: bool) -> list[tuple[int, list[int]]]:
    """Among any files, each group that is one module in several builds, with the file of the build to show."""
    groups: dict[tuple[Name, str], list[int]] = {}
    for doc, file in _files(corpus, docs).items():
        groups.setdefault((corpus.name_of(doc), file.module), []).append(doc)
    return [(_preferred(corpus, group, typed), group) for group in groups.values() if group[1:]]


def _files(corpus: Corpus, docs: Iterable[int]) -> dict[int, _File]:
    paths = {doc: corpus.path(doc) for doc in docs if ecosystem_of(corpus.name_of(doc)).ships_builds}
    return {doc: _split(path) for doc, path in paths.items() if _ENDING.search(path)}


def _split(path: str) -> _File:
    ending = match[0] if (match := _ENDING.search(path)) else ""
    parts = path.removeprefix("./").removesuffix(ending).split("/")
    count = next((at for at, part in enumerate(parts[:-1]) if not _BUILD_FOLDER.fullmatch(part)), len(parts) - 1)
    return _File(tuple(parts[:count]), "/".join(parts[count:]), ending)


def _preferred(corpus: Corpus, docs: Sequence[int], typed: bool) -> int:
    """Takes files of one package."""
    if len(docs) == 1:
        return docs[0]
    entry = _split(_entry_point(corpus, corpus.name_of(docs[0]), typed))

    def distance(doc: int) -> tuple[object, ...]:
        file = _split(path := corpus.path(doc))
        other_folders = len(set(file.build_folders) ^ set(entry.build_folders))
        is_like_entry = file.ending.endswith(entry.ending)
        size = corpus.lengths.item(doc)  # a module is easier to read than a bundle
        return path.endswith(".map"), file.is_typed != typed, other_folders, not is_like_entry, size, path

    return min(docs, key=distance)


def _entry_point(corpus: Corpus, package: Name, typed: bool) -> str:
    manifest = _manifest(corpus.snapshots[package])
    projects = [_manifest(snapshot) for name, snapshot in corpus.snapshots.items() if name.kind is SourceKind.WORKSPACE]
    imports = any(each.get("type") == "module" or "typescript" in str(each.get("devDependencies")) for each in projects)
    conditions = {".", "node", "default", "import" if imports else "require", *(["types"] if typed else [])}
    exported = manifest.get("exports")
    while isinstance(exported, dict):
        exported = next((value for key, value in exported.items() if key in conditions), None)
    declared = [manifest.get("types"), manifest.get("typings")] if typed else []
    if isinstance(exported, str) and (_split(exported).is_typed or not any(declared)):
        return exported
    return str(next(filter(None, [*declared, manifest.get("main")]), "index.js"))


def _manifest(snapshot: Snapshot) -> dict[str, Any]:
    for segment, is_current in snapshot.parts:
        for doc in filter(is_current.item, segment.docs_at("package.json")):
            with suppress(ValueError, RecursionError):
                if isinstance(content := json.loads(segment.document(doc).text), dict):
                    return content
    return {}
