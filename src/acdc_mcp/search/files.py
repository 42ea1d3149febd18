"""Finds and lists the files of a scope by their paths."""

import re
from collections import Counter
from dataclasses import dataclass

from rapidfuzz import fuzz, process

from acdc_mcp.errors import UsageError
from acdc_mcp.names import Kind
from acdc_mcp.printable import quoted
from acdc_mcp.search.filters import unicode_forms
from acdc_mcp.search.scope import Scope

_MOST_NEAR = 5
_MOST_FOLDERS = 40
_INSTALL_FOLDER = re.compile(r"(?:^|/)(?:site-packages|dist-packages|node_modules|registry/src|pkg/mod)/")


@dataclass(frozen=True)
class Listed:
    path: str
    """A folder's ends in a slash."""
    doc: int | None = None
    files: int = 0
    """For a folder, at any depth."""


def is_glob(path: str) -> bool:
    return re.search(r"[*?\[{,]|^!", path) is not None


def files_at(scope: Scope, path: str) -> list[int]:
    """One for each source that has it."""
    for spelling in (path, *unicode_forms(path.strip().removeprefix("./"))):
        if docs := scope.docs_at([spelling]):
            return docs
    return []


def files_ending(scope: Scope, path: str) -> list[int]:
    """The files whose paths end a longer one, as in a traceback: those that explain most of it."""
    parts = re.split(r"[/\\]+", path.strip())[-_MOST_FOLDERS:]
    fits = {}
    for start in range(len(parts)) if ".." not in parts else ():
        before = "/" + "/".join(parts[:start]) + "/"
        for doc in files_at(scope, "/".join(parts[start:])):
            if (fit := _fit(scope, doc, before, parts[start:])) is not None:
                fits[doc] = fit
    return [doc for doc, fit in fits.items() if fit == max(fits.values())]


def _fit(scope: Scope, doc: int, before: str, parts: list[str]) -> tuple[int, ...] | None:
    """How well a source's file explains a path that has these folders before it. None if it cannot be meant."""
    name = scope.corpus.name_of(doc)
    if any(root.replace("\\", "/").strip("/") == before.strip("/") for root in scope.corpus.snapshots[name].roots):
        return (_MOST_FOLDERS + 2,)  # it is this very file
    is_installed, is_package = _INSTALL_FOLDER.search(before) is not None, name.kind is Kind.PACKAGE
    folder = before.rstrip("/").rpartition("/")[2].lower().replace("!", "")
    is_named = re.fullmatch(rf"{re.escape(name.short.lower())}(?:[-@]v?[0-9].*)?", folder) is not None
    is_at_top = before.endswith("-packages/")
    if (is_installed or is_package) and not (is_named or is_at_top):
        return None
    has_version = bool(name.version) and name.version in before
    return len(parts) + is_named, is_installed == is_package, has_version


def entries_in(scope: Scope, folder: str) -> list[Listed]:
    """What is directly in a folder of one source, folders first."""
    folder = re.sub(r"^\.(?:/|$)", "", folder.strip()).strip("/")
    prefixes = tuple(f"{form}/" for form in unicode_forms(folder)) if folder else ("",)
    depth = prefixes[0].count("/")
    entries, sizes = [], Counter[str]()
    for path, doc in scope.files():
        if path.startswith(prefixes):
            parts = path.split("/", depth + 1)
            if len(parts) == depth + 1:
                entries.append(Listed(path, doc))
            else:
                sizes[path.removesuffix(parts[-1])] += 1
    folders = [Listed(name, files=size) for name, size in sorted(sizes.items())]
    return folders + sorted(entries, key=lambda entry: entry.path)


def every_entry(scope: Scope) -> list[Listed]:
    """By source, and then by path."""
    numbers = scope.corpus.name_numbers
    return [Listed(*file) for file in sorted(scope.files(), key=lambda file: (numbers.item(file[1]), file[0]))]


def not_found(scope: Scope, path: str) -> UsageError:
    """An error that offers the paths of the same name, or else those spelled most alike."""
    paths = {inside for inside, _ in scope.own.files()}
    paths |= {inside[: inside.rfind("/") + 1] for inside in paths if "/" in inside}
    wanted = path.strip().replace("\\", "/").rstrip("/")[-300:]
    ending = "/" + wanted.rpartition("/")[2].lower()
    namesakes = [each for each in paths if f"/{each}".rstrip("/").lower().endswith(ending)]
    if "/" not in wanted and not namesakes:
        endings = {each: each.rstrip("/").rpartition("/")[2] for each in sorted(paths)}
        near = [
            key for _, _, key in process.extract(wanted, endings, scorer=fuzz.ratio, limit=_MOST_NEAR, score_cutoff=60)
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
    names = scope.names_among(scope.own.is_selected)
    place = f" in {names[0]}" if len(names) == 1 else ""
    return UsageError(f"Not found{place}: {quoted(path, 200)}. {advice}")
