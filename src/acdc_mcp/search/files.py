"""Finds and lists the files of a scope by their paths."""

import re
from collections import Counter
from collections.abc import Iterable

from rapidfuzz import fuzz, process

from acdc_mcp.errors import UsageError
from acdc_mcp.notes import Note
from acdc_mcp.printable import quoted
from acdc_mcp.records import Record
from acdc_mcp.search.filters import unicode_forms
from acdc_mcp.search.scope import Scope

_MOST_NEAR = 5


class Listed(Record):
    path: str
    """A folder's path ends in a slash."""
    doc: int | None = None
    files: int = 0
    """For a folder, how many files it holds at any depth."""


def is_glob(path: str) -> bool:
    return re.search(r"[*?\[{,]|^!", path) is not None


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
    """All files of the scope, ordered by source and then by path."""
    numbers = scope.corpus.name_numbers
    return [Listed(*file) for file in sorted(scope.files(), key=lambda file: (numbers.item(file[1]), file[0]))]


def not_found(scope: Scope, path: str, notes: Iterable[Note]) -> UsageError:
    """An error that offers the paths of the same name, or else those spelled most alike."""
    paths = {inside for inside, _ in scope.own.files()}
    paths |= {inside[: inside.rfind("/") + 1] for inside in paths if "/" in inside}
    wanted = path.strip().replace("\\", "/").rstrip("/")[-300:]
    ending = "/" + wanted.rpartition("/")[2].lower()
    namesakes = [each for each in paths if f"/{each}".rstrip("/").lower().endswith(ending)]
    choices = {each: each for each in sorted(namesakes or paths)}
    if "/" not in wanted and not namesakes:
        choices = {each: each.rstrip("/").rpartition("/")[2] for each in choices}
    found = process.extract(wanted, choices, scorer=fuzz.ratio, limit=_MOST_NEAR, score_cutoff=0 if namesakes else 60)
    near = ", ".join(each for _, _, each in found)
    advice = f"Near paths: {near}." if near else "Paths start at the repository's top; list_files shows them."
    names = scope.own.names
    place = f" in {names[0]}" if len(names) == 1 else ""
    return UsageError(f"Not found{place}: {quoted(path, 200)}. {advice}", notes)
