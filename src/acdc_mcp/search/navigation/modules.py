"""Finds the file that an import of Python or JavaScript names, and tells whether one of Go names a folder."""

import json
import posixpath
import re
from collections.abc import Iterable
from functools import cache

from acdc_mcp.names import Kind
from acdc_mcp.search.navigation.code_files import CodeFile, CodeFiles

_SCRIPT_ENDINGS = (".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".d.ts")
_COMPILED_ENDING = re.compile(r"\.[cm]?jsx?$")
_ALIASED = re.compile(r"^(?:[@~#$]\w*|src)/")
_GO_MODULE = re.compile(rb'^module\s++"?([^\s"]++)', re.MULTILINE)


class Modules:
    def __init__(self, files: CodeFiles) -> None:
        self._files = files
        self._ending = cache(files.everything.docs_ending)
        self._found: dict[tuple[object, ...], list[int]] = {}
        self._go_paths: dict[int, str] = {}

    def locate(self, file: CodeFile, module: str) -> list[int]:
        """Several files if it could be any of them, as with a stub beside its module."""
        is_python = file.language == "python"
        key = (file.source, file.folder if is_python or module.startswith(".") else "", is_python, module)
        if key not in self._found:
            self._found[key] = self._python(file, module) if is_python else self._script(file, module)
        return self._found[key]

    def _python(self, file: CodeFile, module: str) -> list[int]:
        dots = len(module) - len(module.lstrip("."))
        stem = module[dots:].replace(".", "/")
        if dots:
            stem = posixpath.normpath(posixpath.join(file.folder, *[".."] * (dots - 1), stem))
        paths = [posixpath.normpath(f"{stem}/__init__.py"), f"{stem}.py", f"{stem}.pyi"]
        if dots:
            return self._at(file, paths)
        found = [doc for path in paths for doc in self._ending(path) if self._starts_at_a_root(doc, path)]
        own = [doc for doc in found if self._files.corpus.name_of(doc) == file.source]
        return [doc for doc in own if self._files.path(doc).rpartition("/")[0] == file.folder] or own or found

    def _starts_at_a_root(self, doc: int, ending: str) -> bool:
        """`import json` does not mean `flask/json/__init__.py`, since `flask` is a package."""
        above = self._files.path(doc).removesuffix(ending)
        return not above or not self._at(self._files[doc], [f"{above}__init__.py"])

    def _script(self, file: CodeFile, module: str) -> list[int]:
        if module.startswith("."):
            stem = posixpath.normpath(posixpath.join(file.folder, module))
            return next((found for path in _script_paths(stem) if (found := self._at(file, [path]))), [])
        if entries := self._in_package(file, module):
            return entries
        if _ALIASED.match(module) or "/" in module:
            paths = _script_paths(_ALIASED.sub("", module))
            own = (
                [doc for doc in self._ending(path) if self._files.corpus.name_of(doc) == file.source] for path in paths
            )
            return next(filter(None, own), [])
        return []

    def _in_package(self, file: CodeFile, module: str) -> list[int]:
        """The entry points that a `package.json` of this name gives, as they are built and as they are written."""
        parts = module.split("/")
        name, inside = (
            "/".join(part) for part in (parts[: 1 + module.startswith("@")], parts[1 + module.startswith("@") :])
        )
        holding = set(self._files.matches(name).docs.tolist())
        found = []
        for manifest in (self._files[doc] for doc in self._ending("package.json") if doc in holding):
            for entry in _entries_in(manifest.text, name, inside):
                stems = dict.fromkeys(
                    [entry, re.sub(r"^(?:\./)?(?:(?:dist|lib|build|out)/(?:esm/|cjs/)?)?", "src/", entry)]
                )
                paths = (posixpath.normpath(posixpath.join(manifest.folder, stem)) for stem in stems)
                found += [doc for path in paths for doc in self._at(manifest, _script_paths(path))]
        own = [doc for doc in found if self._files.corpus.name_of(doc) == file.source]
        return list(dict.fromkeys(own or found))

    def _at(self, file: CodeFile, paths: Iterable[str]) -> list[int]:
        files = self._files
        return [
            doc for path in paths for doc in self._ending(path) if files.corpus.address(doc) == (str(file.source), path)
        ]

    def is_go_package(self, module: str, file: CodeFile) -> bool:
        """Whether importing this module gives the file's package."""
        if file.doc not in self._go_paths:
            self._go_paths[file.doc] = self._go_path(file)
        if known := self._go_paths[file.doc]:
            return known == module
        return f"/{module}".endswith(f"/{file.folder or file.source.short}")

    def _go_path(self, file: CodeFile) -> str:
        """Empty if no `go.mod` tells."""
        parts = file.folder.split("/") if file.folder else []
        if "vendor" in parts:
            return "/".join(parts[parts.index("vendor") + 1 :])
        for depth in reversed(range(len(parts) + 1)):
            for doc in self._at(file, ["/".join([*parts[:depth], "go.mod"])]):
                if module := _GO_MODULE.search(self._files[doc].text):
                    return "/".join([module[1].decode(), *parts[depth:]]).removeprefix("std/")
        is_package = file.source.kind is Kind.PACKAGE
        return "/".join([file.source.base.removeprefix("pkg:golang/"), *parts]) if is_package else ""


def _entries_in(manifest: bytes, name: str, inside: str) -> list[str]:
    try:
        facts = json.loads(manifest)
        if facts["name"] != name:
            return []
    except (ValueError, KeyError, TypeError, RecursionError):
        return []
    exports = facts.get("exports")
    if isinstance(exports, dict) and any(key.startswith(".") for key in exports):
        exports = exports.get(f"./{inside}".rstrip("/"))
    elif inside:
        exports = None
    mains = [inside] if inside else [facts.get(key) for key in ("main", "module", "types")]
    return re.findall(r'"([^"]+)"(?!:)', json.dumps([exports, *mains])) or ["index"]


def _script_paths(stem: str) -> list[str]:
    """TypeScript names a file by what it is compiled to."""
    bare = _COMPILED_ENDING.sub("", stem)
    files = [bare + ending for ending in _SCRIPT_ENDINGS]
    return [stem, *files, *(posixpath.normpath(f"{stem}/index{ending}") for ending in _SCRIPT_ENDINGS)]
